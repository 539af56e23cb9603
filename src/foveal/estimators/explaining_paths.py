"""Which nodes an explanation lists, and the path that joins each to a centre."""

from typing import NamedTuple

import numpy as np

from foveal.graph.adjacency import Adjacency
from foveal.graph.arrays import Ints
from foveal.methods.neighbourhoods import rings
from foveal.methods.reasons import CENTRE, NO_PATH, Reasons

MOST_LISTED = 64
"""Of the nodes to which the model chose no path. Those on the way to them come on top."""


class Member(NamedTuple):
    hop: int
    node: int
    via: int
    contribution: float


def joined(reasons: Reasons, graph: Adjacency, centres: Ints) -> tuple[list[Member], float]:
    """The listed nodes, nearest first, and the summed contributions of those that are left out."""
    amounts = dict(zip(reasons.nodes.tolist(), reasons.contributions.tolist(), strict=True))
    chosen = reasons.paths != NO_PATH
    via = dict(zip(reasons.nodes[chosen].tolist(), reasons.paths[chosen].tolist(), strict=True))
    via |= dict.fromkeys(centres.tolist(), CENTRE)
    loose = np.flatnonzero(~chosen & (reasons.contributions != 0))
    largest = loose[np.argsort(-abs(reasons.contributions[loose]), kind="stable")[:MOST_LISTED]]
    _join(reasons.nodes[largest], via, amounts, graph, centres)

    def hop(node: int) -> int:
        steps = 0
        while (node := via[node]) != CENTRE:
            steps += 1
        return steps

    members = [Member(hop(node), node, via[node], amounts.get(node, 0.0)) for node in via]
    # A pair's ends keep their order.
    order = {node: place for place, node in enumerate(centres.tolist())}
    members.sort(key=lambda one: (one.hop, order.get(one.node, 0), -one.contribution, one.node))
    return members, sum(amount for node, amount in amounts.items() if node not in via)


def _join(
    wanted: Ints, via: dict[int, int], amounts: dict[int, float], graph: Adjacency, centres: Ints
) -> None:
    """Add to `via` a shortest way from each wanted node to those that it already holds."""
    waiting = np.array([node for node in wanted.tolist() if node not in via], np.int64)
    # One more than the hops, so that the unreached are 0.
    depths = np.zeros(graph.size, np.int32)
    for depth, ring in enumerate(rings([graph], centres), 1):
        depths[ring] = depth
        if not len(ring) or depths[waiting].all():
            break
    for node in waiting[depths[waiting] > 0].tolist():
        while node not in via:
            around = graph.indices[graph.indptr[node] : graph.indptr[node + 1]]
            nearer = around[depths[around] == depths[node] - 1].tolist()
            via[node] = max(nearer, key=lambda one: (one in via, abs(amounts.get(one, 0.0))))
            node = via[node]
