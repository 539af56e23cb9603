"""Compiled CPU loops, each beside a plain-torch twin."""
