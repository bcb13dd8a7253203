"""Figures on whether mistakes come back."""
