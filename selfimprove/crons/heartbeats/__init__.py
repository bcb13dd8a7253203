"""Agents' reflection timers."""
