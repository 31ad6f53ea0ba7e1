"""The questions that the lab answers: a tournament, an experiment, a sweep or a comparison."""
