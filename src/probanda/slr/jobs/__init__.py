"""The public jobs. Each reads its inputs, computes, and returns a result."""
