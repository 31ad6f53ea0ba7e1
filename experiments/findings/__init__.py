"""A module for each study. It plays the study's experiments, and fills its template in `sections/` with the figures."""
