"""Measures a model on fresh deals, for its report."""
