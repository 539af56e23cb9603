"""Building receptive fields."""
