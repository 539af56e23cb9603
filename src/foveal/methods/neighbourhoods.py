"""The nodes around a centre, found at a cost that depends on them alone."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from foveal.graph.adjacency import Adjacency
from foveal.graph.arrays import Ints, gather_runs
from foveal.kernels.sparse import SparseRows


def rings(adjacencies: Sequence[Adjacency], centres: Ints) -> Iterator[Ints]:
    """The nodes at 0, 1, 2, ... hops from the centres, without end: the last rings are empty."""
    seen, ring = np.zeros(adjacencies[0].size, bool), np.unique(centres).astype(np.int64)
    while True:
        seen[ring] = True
        yield ring
        found = np.concatenate([a.indices[gather_runs(a.indptr, ring)[0]] for a in adjacencies])
        ring = np.unique(found[~seen[found]]).astype(np.int64)


def ball(links: Sequence[SparseRows], centre: int, hops: int) -> tuple[Ints, Ints]:
    """The nodes within `hops`, nearest first, and how many lie within each number of hops."""
    adjacencies = [Adjacency(one.indptr.numpy(), one.indices.numpy()) for one in links]
    found = list(islice(rings(adjacencies, np.array([centre])), hops + 1))
    return np.concatenate(found), np.cumsum([len(ring) for ring in found])


def among(links: SparseRows, rows: Ints, nodes: Ints) -> SparseRows:
    """Some rows of a matrix, with the columns `nodes` alone, numbered in that order."""
    numbers = np.zeros(links.width, np.int32)
    numbers[nodes] = np.arange(1, len(nodes) + 1)
    entries, offsets = gather_runs(links.indptr.numpy(), rows)
    columns = numbers[links.indices.numpy()[entries]] - 1
    inside = np.flatnonzero(columns >= 0)
    values = links.values.numpy()[entries[inside]]
    return SparseRows.from_arrays(
        np.searchsorted(inside, offsets), columns[inside], values, len(nodes)
    )
