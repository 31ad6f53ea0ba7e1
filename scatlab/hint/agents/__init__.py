"""The agents that play a model: `hint`, `card` and the expert."""
