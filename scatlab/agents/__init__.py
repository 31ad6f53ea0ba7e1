"""The strategies, their parameters, and users' own agents."""
