"""Trains the network on positions that are played out."""
