"""Questions about positions and played games: `whatif`, `ranges`, `exploit`, `review` and `replay`."""
