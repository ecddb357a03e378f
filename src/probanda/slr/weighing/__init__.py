"""Fitting and taking the one path from a comparison to its LR."""
