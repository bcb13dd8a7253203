"""Telling owners what waits for them. All of it is stored before any of it is sent."""
