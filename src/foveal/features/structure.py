"""Features for nodes that have none, from the edges around them. Nothing here is fitted."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from foveal.graph.arrays import Floats, Ints
from foveal.graph.graph import Graph

STRUCTURE_FEATURES = (
    *("constant", "degree", "in-degree", "out-degree"),
    *(f"neighbours' {figure} degree" for figure in ("mean", "least", "greatest", "spread of")),
    *("triangles", "clustering"),
)
STRUCTURE_WIDTH = len(STRUCTURE_FEATURES)
_PATHS_AT_ONCE = 5_000_000


def undirected_edges(graph: Graph) -> tuple[Ints, Ints]:
    """The two ends of each distinct edge, without directions and self-loops."""
    sources, targets = graph.links.rows, graph.links.indices.astype(np.int64)
    if graph.directed:
        pairs = np.minimum(sources, targets) * len(graph) + np.maximum(sources, targets)
        sources, targets = np.divmod(np.unique(pairs), max(len(graph), 1))
    proper = sources != targets
    return sources[proper], targets[proper]


def structural_features(graph: Graph) -> Floats:
    """Ten columns: 1; the logarithms of the degree, in-degree and out-degree; the mean, least,
    greatest and spread of the neighbours' log degrees; log triangles; the clustering coefficient.
    """
    size = len(graph)
    first, second = undirected_edges(graph)
    nodes, others = np.concatenate([first, second]), np.concatenate([second, first])
    degrees = np.bincount(nodes, minlength=size)
    inward = np.bincount(graph.links.indices, minlength=size) if graph.directed else degrees
    outward = graph.links.degrees if graph.directed else degrees

    theirs, count = np.log1p(degrees)[others], np.maximum(degrees, 1)
    mean = np.bincount(nodes, theirs, size) / count
    spread = np.sqrt(np.bincount(nodes, (theirs - mean[nodes]) ** 2, size) / count)
    least, greatest = mean.copy(), mean.copy()
    np.minimum.at(least, nodes, theirs)
    np.maximum.at(greatest, nodes, theirs)

    triangles = count_triangles(first, second, degrees)
    clustering = 2 * triangles / np.maximum(degrees * (degrees - 1), 1)
    logs = [*np.log1p([degrees, inward, outward]), mean, least, greatest, spread]
    # Halved, so that usual degrees give values near 1.
    halves = [column / 2 for column in [*logs, np.log1p(triangles)]]
    return np.column_stack([np.ones(size), *halves, clustering]).astype(np.float32)


def count_triangles(first: Ints, second: Ints, degrees: Ints) -> Floats:
    """The triangles at each node.

    Each edge points to its end of higher degree, so no node has more than √(2·edges) successors
    and a hub's neighbours are never paired with each other.
    """
    size = len(degrees)
    rising = (degrees[first] < degrees[second]) | (
        (degrees[first] == degrees[second]) & (first < second)
    )
    ends = np.where(rising, first, second), np.where(rising, second, first)
    up = sparse.csr_array((np.ones(len(first), np.float32), ends), shape=(size, size))
    triangles = np.zeros(size)
    # A triangle a → b → c is found on its edge a → c, which credits a and c, and on b → c.
    for left, credit_ends in ((up, True), (up.T.tocsr(), False)):
        paths = np.cumsum(left @ np.diff(up.indptr).astype(np.float64))
        cuts = np.flatnonzero(np.diff(paths // _PATHS_AT_ONCE)) + 1
        for start, stop in pairwise([0, *cuts, size]):
            closed = (left[start:stop] @ up).multiply(up[start:stop]).astype(np.float64)
            triangles[start:stop] += closed.sum(axis=1)
            if credit_ends:
                triangles += closed.sum(axis=0)
    return triangles
