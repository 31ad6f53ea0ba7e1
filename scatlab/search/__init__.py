"""Playing a position out: copies, rollouts, reading hands and dealing the hidden ones."""
