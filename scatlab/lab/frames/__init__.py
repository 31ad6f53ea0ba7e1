"""Counts as tidy rows."""
