"""The published data sets that can be read by name."""
