"""Tasks and the training loop."""
