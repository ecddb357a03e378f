"""A study as checked arrays, and the interval that all its rates share."""
