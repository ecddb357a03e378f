"""Input tables as checked data, and the model file."""
