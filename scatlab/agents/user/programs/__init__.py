"""Agents that run in a process of their own: a JavaScript function, or any program that speaks the stream."""
