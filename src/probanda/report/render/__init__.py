"""Blocks as text, HTML and tables."""
