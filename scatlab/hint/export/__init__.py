"""The Hint as JavaScript, for a game to ship."""
