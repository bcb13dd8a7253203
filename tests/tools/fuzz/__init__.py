"""Time-boxed fuzzing of the API and of every parser. Run as `python -m tests.tools.fuzz`."""
