"""Intervals, sequential tests, differences and ratings."""
