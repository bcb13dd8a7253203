"""The trial with real agent runtimes. It is slow and needs npm, so pytest does not collect it."""
