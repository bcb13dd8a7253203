"""Redaction and limits for all text that the server takes in."""
