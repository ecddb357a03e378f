"""Estimates, intervals and measures of LRs, which both halves use."""
