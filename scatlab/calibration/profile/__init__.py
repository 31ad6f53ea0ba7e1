"""Describes the people in a log, and fits the agent `player` to them."""
