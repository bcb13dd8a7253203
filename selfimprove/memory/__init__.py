"""Memory entries: short facts that a session starts with."""
