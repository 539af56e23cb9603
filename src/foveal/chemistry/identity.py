"""Telling which rows hold the same molecule, however each was written."""

import numpy as np

from foveal.chemistry.skeleton import Skeleton
from foveal.chemistry.toolkit import rdkit
from foveal.graph.arrays import Ints
from foveal.graph.data import readable, smiles_of
from foveal.graph.graph_set import GraphSet


def first_listings(data: GraphSet) -> Ints:
    """For each row, the first row with the same canonical SMILES."""
    skeleton, smiles = Skeleton.of(data), smiles_of(data) or []
    # Canonical SMILES are slow to write, so only molecules that look alike get one.
    *_, hashes = skeleton.environments(skeleton.elements(), 3)
    _, groups, sizes = np.unique(skeleton.totals(hashes), return_inverse=True, return_counts=True)
    firsts, seen = np.arange(len(data)), dict[str, int]()
    with rdkit() as chem:
        for row in np.flatnonzero((sizes[groups] > 1) & readable(data)).tolist():
            firsts[row] = seen.setdefault(chem.MolToSmiles(chem.MolFromSmiles(smiles[row])), row)
    return firsts
