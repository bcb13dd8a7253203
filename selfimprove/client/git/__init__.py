"""Identify repos, run git and make commits."""
