"""Lessons: their versions and scope, and whether they worked."""
