"""Compiled agents: a function of one table, which numba compiles into a loop over all the lanes."""
