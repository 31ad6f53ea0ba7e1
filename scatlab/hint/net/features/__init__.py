"""Turns what a seat can see into the inputs of the network."""
