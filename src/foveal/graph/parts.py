"""Cutting a graph into parts that no edge joins."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from foveal.graph.adjacency import Adjacency
from foveal.graph.arrays import Ints


def parts_of(adjacency: Adjacency, least: int) -> Ints:
    """A part number for each node. Parts are whole components, packed to `least` nodes or so."""
    _, components = connected_components(adjacency.to_scipy(), directed=False)
    sizes = np.bincount(components)
    by_size = np.argsort(-sizes, kind="stable")
    starts = np.cumsum(sizes[by_size]) - sizes[by_size]
    # Components in the last `least` nodes join the part before, so that none is a scrap.
    full = starts[starts <= max(adjacency.size - least, 0)]
    packed = np.unique(np.minimum(starts, full[-1]) // least, return_inverse=True)[1]
    return packed[np.argsort(by_size)][components]
