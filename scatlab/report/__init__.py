"""Plots, and the self-contained HTML pages that hold them. `style` and `html` give every page one look."""
