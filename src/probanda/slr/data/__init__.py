"""Measurements and score tables as arrays, and who is compared with whom."""
