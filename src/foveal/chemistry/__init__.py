"""Molecules, through RDKit. Nothing here imports it until it is used."""
