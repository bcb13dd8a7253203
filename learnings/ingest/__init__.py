"""The one way in for events and reported learnings. Start at `submit`."""
