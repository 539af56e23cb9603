"""Experiments built on the estimators."""
