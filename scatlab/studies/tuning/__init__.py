"""`scatlab.tune`, and the optimiser that it shares with the calibration of the strategy card."""
