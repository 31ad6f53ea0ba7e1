"""Users' own agents: loading them, what they are shown, and how they are asked for moves."""
