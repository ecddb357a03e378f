"""Probit models in which every examiner and every item has effects of its own, and their sampler.

Arrays of parameters have the chains along their first axis, and all chains move together.
"""
