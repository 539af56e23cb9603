"""Counts of what lies next to some nodes, at a cost that depends on those nodes alone.

Always on the CPU; the tests' oracle is NetworkX.
"""

from typing import Any

import numpy as np

from foveal.kernels.compiling import kernel
from foveal.kernels.grouping import lists

CENSUS_WIDTH = 6
# A list this many times longer than another is searched, and not read.
_LOPSIDED = 16


@kernel
def census(indptr: Any, indices: Any, nodes: Any, out: Any) -> None:
    """For undirected neighbour lists, without self-loops: each node's degree; the mean, least,
    greatest and spread of its neighbours' log degrees; and its triangles. `out` starts as zeros.
    """
    is_near = np.zeros(len(indptr) // 8 + 1, np.uint8)
    for row, node in enumerate(nodes):
        around = indices[indptr[node] : indptr[node + 1]]
        around = around[around != node]
        if not len(around):
            continue
        for other in around:
            is_near[other >> 3] |= 1 << (other & 7)
        theirs, triangles = np.empty(len(around)), 0
        for place, other in enumerate(around):
            start, stop = indptr[other], indptr[other + 1]
            theirs[place] = np.log1p(stop - start - lists(indices, start, stop, other))
            # A triangle counts at the higher of its other two corners.
            if stop - start > _LOPSIDED * (place + 1):
                for third in around[:place]:
                    triangles += lists(indices, start, stop, third)
            else:
                for third in indices[start:stop]:
                    if third >= other:
                        break
                    triangles += is_near[third >> 3] >> (third & 7) & 1
        for other in around:
            is_near[other >> 3] = 0
        out[row, 0], out[row, 1], out[row, 2] = len(around), theirs.mean(), theirs.min()
        out[row, 3], out[row, 4], out[row, 5] = theirs.max(), theirs.std(), triangles
