"""Seatings, running, statistics, stored results and experiments."""
