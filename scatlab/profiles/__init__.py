"""The habits of logged people: the agent `player`, fitting it, and its page."""
