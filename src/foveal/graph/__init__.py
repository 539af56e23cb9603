"""Graphs, sets of graphs and their splits."""
