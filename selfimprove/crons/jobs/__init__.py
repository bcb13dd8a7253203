"""Temp jobs: reminders and tasks that fire once."""
