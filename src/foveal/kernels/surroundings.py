"""What lies within four hops of each node: how often walks return, and the smallest ring.

Always on the CPU; the tests' oracles are matrix powers and NetworkX.
"""

from typing import Any

import numpy as np

from foveal.kernels.compiling import kernel

HOPS = 4
_MOST_WORK = 20_000


@kernel
def surroundings(indptr: Any, indices: Any) -> tuple[Any, Any]:
    """For undirected neighbour lists: the chance that a walk of 1 to 8 steps ends where it began,
    and the length of the shortest cycle through the node, 0 where that is more than 8.

    A node stops short of a hop that would read more than 20,000 edges; its later walks count 0.
    """
    size = len(indptr) - 1
    returns, rings = np.zeros((size, 2 * HOPS), np.float32), np.zeros(size, np.int64)
    scale = 1 / np.sqrt(np.maximum(indptr[1:] - indptr[:-1], 1))
    now, then = np.zeros(size), np.zeros(size)
    hops, branch, ball = np.full(size, -1), np.zeros(size, np.int64), np.zeros(size, np.int64)
    for centre in range(size):
        ball[0], hops[centre], now[centre], reached = centre, 0, 1.0, 1
        work, ring = indptr[centre + 1] - indptr[centre], 2 * HOPS + 1
        for hop in range(HOPS):
            if work > _MOST_WORK:
                break
            for node in ball[:reached]:
                flow = now[node] * scale[node]
                for other in indices[indptr[node] : indptr[node + 1]]:
                    then[other] += flow * scale[other]
                    if hops[other] < 0:
                        hops[other], branch[other] = hop + 1, branch[node] if hop else other
                        ball[reached] = other
                        reached += 1
                        work += indptr[other + 1] - indptr[other]
                    elif hops[node] and hops[other] and branch[other] != branch[node]:
                        ring = min(ring, hops[node] + hops[other] + 1)
            # With symmetric scaling, a walk of a + b steps is the product of two from the centre.
            for node in ball[:reached]:
                returns[centre, 2 * hop] += now[node] * then[node]
                returns[centre, 2 * hop + 1] += then[node] * then[node]
                now[node], then[node] = then[node], 0.0
        rings[centre] = ring if ring <= 2 * HOPS else 0
        for node in ball[:reached]:
            hops[node], now[node] = -1, 0.0
    return returns, rings
