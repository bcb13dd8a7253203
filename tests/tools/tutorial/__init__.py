"""The made-up history and the pictures of docs/tutorial.md."""
