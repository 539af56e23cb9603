"""Taking whole graphs out of a set."""

from typing import NamedTuple

import numpy as np

from foveal.graph.adjacency import Adjacency
from foveal.graph.arrays import Ints, gather_runs, owners_of


class Batch(NamedTuple):
    """Graphs side by side. `nodes` and `entries` say where each node and entry came from."""

    adjacency: Adjacency
    offsets: Ints
    nodes: Ints
    entries: Ints


def take_graphs(adjacency: Adjacency, offsets: Ints, graphs: Ints) -> Batch:
    """The given graphs, in order. One may be taken twice."""
    nodes, taken = gather_runs(offsets, graphs)
    entries, indptr = gather_runs(adjacency.indptr, nodes)
    shift = (taken[:-1] - offsets[graphs])[owners_of(indptr[taken])]
    indices = (adjacency.indices[entries] + shift).astype(np.int32)
    return Batch(Adjacency(indptr, indices), taken, nodes, entries)
