"""What is said of each kind of result, as blocks."""
