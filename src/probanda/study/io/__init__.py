"""From tables to a study."""
