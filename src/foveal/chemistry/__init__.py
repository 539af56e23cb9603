"""Molecules, by way of RDKit: features of atoms and bonds, scaffolds and novelty."""

from foveal.chemistry.featuriser import ATOM_FEATURES, BOND_FEATURES

__all__ = ["ATOM_FEATURES", "BOND_FEATURES"]
