"""Advice for people: the best move of a position, the reason for it, and reviews of finished hands."""
