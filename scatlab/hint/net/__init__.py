"""The network: its inputs, its file, and the agents `hint` and `card` that a model file provides."""
