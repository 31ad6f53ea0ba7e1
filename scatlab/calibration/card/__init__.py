"""Tunes the strategy card, and prints it."""
