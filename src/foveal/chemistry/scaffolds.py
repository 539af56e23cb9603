"""Bemis–Murcko scaffolds: a molecule's rings, the chains between them, and their double bonds."""

from collections import deque

import numpy as np

from foveal.chemistry.skeleton import DOUBLE, Skeleton
from foveal.graph.arrays import Bools, Ints
from foveal.graph.graph_set import GraphSet

_RADIUS = 8


def scaffold_numbers(data: GraphSet) -> Ints:
    """Equal for molecules of one scaffold. Those without a ring share one.

    Stereochemistry, charges and the places of hydrogens are left out, so that an isomer, a salt or
    a tautomer does not pass for a new scaffold.
    """
    whole = Skeleton.of(data)
    kept = _rings_and_linkers(whole)
    kept[whole.receivers[kept[whole.senders] & (whole.kinds == DOUBLE)]] = True
    scaffold = whole.within(kept)
    hashes = deque(scaffold.environments(scaffold.colours(["ring size"]), _RADIUS), 1).pop()
    return np.unique(scaffold.totals(hashes * kept), return_inverse=True)[1]


def _rings_and_linkers(skeleton: Skeleton) -> Bools:
    """What is left once the ends of chains have been cut off, again and again."""
    count = len(skeleton.data.union)
    degrees = np.bincount(skeleton.senders, minlength=count)
    # The sum of an end atom's neighbours is its one neighbour, so a round touches only the ends.
    neighbours = np.bincount(skeleton.senders, skeleton.receivers, count).astype(np.int64)
    ends = np.flatnonzero(degrees == 1)
    while len(ends):
        inner = neighbours[ends]
        degrees[ends] = 0
        np.subtract.at(degrees, inner, 1)
        np.subtract.at(neighbours, inner, ends)
        ends = np.unique(inner[degrees[inner] == 1])
    return degrees > 1
