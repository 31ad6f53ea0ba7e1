"""The agent `player`, which imitates a person whose hands were logged."""
