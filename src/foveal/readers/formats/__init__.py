"""One file a graph format."""
