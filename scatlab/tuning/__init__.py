"""`scatlab tune`: the best values for the parameters of an agent."""
