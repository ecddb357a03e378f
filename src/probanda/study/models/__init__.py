"""Models of the error rate."""
