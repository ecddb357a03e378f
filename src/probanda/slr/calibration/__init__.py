"""From scores to log10 LRs, with their intervals and limits."""
