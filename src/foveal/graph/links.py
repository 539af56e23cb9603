"""Pairs of nodes for link prediction: sampling non-links, and hiding pairs from a graph."""

import numpy as np

from foveal.errors import InputError
from foveal.graph.adjacency import Adjacency
from foveal.graph.arrays import Ints
from foveal.graph.graph import Graph, take_rows


def sample_non_links(
    graph: Graph, links: Ints, count: int, nodes: Ints, rng: np.random.Generator
) -> Ints:
    """`count` random pairs of `nodes`, none of them an edge or one of `links` in either direction.

    Pairs are distinct while the graph has room.
    """
    edges = np.concatenate([links, np.column_stack([graph.links.rows, graph.links.indices])])
    taken, found = _both_ways(edges, len(graph)), np.empty((0, 2), np.int64)
    for _attempt in range(20):
        drawn = nodes[rng.integers(len(nodes), size=(2 * count + 64, 2))]
        free = (drawn[:, 0] != drawn[:, 1]) & ~taken.holds(drawn[:, 0], drawn[:, 1])
        found = np.concatenate([found, drawn[free]])
        _, first = np.unique(found.min(1) * len(graph) + found.max(1), return_index=True)
        found = found[np.sort(first)]
        if len(found) >= count:
            break
    if not len(found):
        raise InputError(
            f"{graph.origin.name}: nearly every pair is linked, so no non-link can be sampled; "
            "list some with a --target column"
        )
    return found[np.arange(count) % len(found)]


def without_pairs(graph: Graph, pairs: Ints) -> Graph:
    """The graph without the edges that join the pairs, in either direction."""
    sources, targets = graph.links.rows, graph.links.indices
    kept = np.flatnonzero(~_both_ways(pairs, len(graph)).holds(sources, targets))
    return graph.with_edges(sources[kept], targets[kept], take_rows(graph.edge_table, kept))


def _both_ways(pairs: Ints, nodes: int) -> Adjacency:
    return Adjacency.from_pairs(pairs.ravel(), pairs[:, ::-1].ravel(), nodes)[0]
