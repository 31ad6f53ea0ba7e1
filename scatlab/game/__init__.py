"""Cards, rules, the readable referee, records and positions. Plain Python: nothing here imports numba."""
