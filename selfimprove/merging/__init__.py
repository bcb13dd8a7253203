"""Merging two learnings. It lies above the rooms whose rows it moves."""
