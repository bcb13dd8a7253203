"""The review. `runner` queues and runs one, and `steps` lists what it does."""
