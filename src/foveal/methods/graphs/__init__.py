"""The methods for whole graphs."""
