"""Featurised molecules as coloured graphs, for comparing them without another call to RDKit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from foveal.chemistry.featuriser import ATOM_FEATURES, BOND_FEATURES
from foveal.graph.arrays import Bools, Ints, owners_of
from foveal.graph.graph_set import GraphSet
from foveal.graph.hashing import Hashes, mixed, sums, widened

DOUBLE = 2
"""A bond's kind is 1 to 4 for single, double, triple and aromatic, and 0 for any other."""


@dataclass(frozen=True, eq=False)
class Skeleton:
    data: GraphSet
    senders: Ints
    receivers: Ints
    kinds: Hashes
    """Each bond is listed in both directions."""

    @classmethod
    def of(cls, data: GraphSet) -> Self:
        links, orders = data.union.links, data.union.edge_table[list(BOND_FEATURES[:4])]
        kinds = orders.to_numpy().astype(np.uint64) @ np.arange(1, 5, dtype=np.uint64)
        lower, upper = links.rows, links.indices
        return cls(data, np.append(lower, upper), np.append(upper, lower), np.tile(kinds, 2))

    def within(self, atoms: Bools) -> Self:
        """With the bonds among these atoms alone."""
        kept = atoms[self.senders] & atoms[self.receivers]
        return type(self)(self.data, self.senders[kept], self.receivers[kept], self.kinds[kept])

    def elements(self) -> Hashes:
        """A number for each atom that tells its element: ten times its mass."""
        return np.rint(1000 * self._column("mass")).astype(np.uint64)

    def colours(self, features: Sequence[str]) -> Hashes:
        """Each atom's element and those of its yes-or-no features whose names start like these."""
        colours = self.elements()
        for name in ATOM_FEATURES:
            if name.startswith(tuple(features)):
                colours = colours << np.uint64(1) | (self._column(name) > 0)
        return colours

    def environments(self, colours: Hashes, radius: int) -> Iterator[Hashes]:
        """For each radius from 0, a hash of each atom's surroundings."""
        yield mixed(colours)
        for _ in range(radius):
            colours = widened(colours, self.senders, self.receivers, self.kinds)
            yield mixed(colours)

    def totals(self, hashes: Hashes) -> Hashes:
        """From a hash an atom to a hash a molecule."""
        return sums(owners_of(self.data.offsets), hashes, len(self.data))

    def _column(self, name: str) -> np.ndarray:
        return np.asarray(self.data.union.matrix)[:, ATOM_FEATURES.index(name)]
