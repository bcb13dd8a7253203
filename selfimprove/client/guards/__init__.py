"""Guards on the agent's machine."""
