"""Hashes of neighbourhoods that do not depend on the order of nodes. Models store some of them."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from foveal.graph.arrays import Ints

Hashes: TypeAlias = NDArray[np.uint64]


def mixed(values: Hashes) -> Hashes:
    """SplitMix64's scrambling: sums of these stand for unordered collections."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def sums(owners: Ints, values: Hashes, count: int) -> Hashes:
    totals = np.zeros(count, np.uint64)
    np.add.at(totals, owners, values)
    return totals


def widened(colours: Hashes, senders: Ints, receivers: Ints, on_edges: Hashes) -> Hashes:
    """One Weisfeiler–Lehman round: each node's hash takes in those of its neighbours."""
    colours = mixed(colours)
    return colours + sums(receivers, mixed(colours[senders] + on_edges), len(colours))
