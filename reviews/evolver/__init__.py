"""The server's side of the evolver: it hands out evidence and keeps the record. It runs nothing."""
