"""LRs of held-out sources, and how good they are."""
