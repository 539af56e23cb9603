"""Molecules from tables of SMILES, `.smi` files and SDF, whole or a piece at a time."""
