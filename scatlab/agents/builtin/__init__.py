"""The built-in strategies: a file for each part, and the agents that are made of them."""
