"""A fitted model, and the findings of cases."""
