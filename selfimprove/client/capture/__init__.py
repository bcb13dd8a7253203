"""Turn what an agent did into redacted events, and get them to the server."""
