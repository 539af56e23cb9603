"""Dot products between each centre's features and those of its candidates."""

from typing import Any

import numpy as np
from scipy import sparse

from foveal.kernels.compiling import kernel


def pair_dots(x: Any, nodes: Any) -> Any:
    """`x[nodes[b, 0]] · x[nodes[b, k]]` for a dense or CSR matrix; 0 where `nodes` holds -1."""
    out = np.zeros(nodes.shape, np.float32)
    if sparse.issparse(x):
        _sparse(x.indptr, x.indices, x.data, nodes, np.zeros(x.shape[1], np.float32), out)
    else:
        _dense(x, nodes, out)
    return out


@kernel
def _dense(x: Any, nodes: Any, out: Any) -> None:
    for row in range(len(nodes)):
        centre = x[nodes[row, 0]]
        for slot, node in enumerate(nodes[row]):
            if node >= 0:
                other, total = x[node], np.float32(0)
                for j in range(len(centre)):
                    total += centre[j] * other[j]
                out[row, slot] = total


@kernel
def _sparse(indptr: Any, indices: Any, values: Any, nodes: Any, spread: Any, out: Any) -> None:
    for row in range(len(nodes)):
        start, stop = indptr[nodes[row, 0]], indptr[nodes[row, 0] + 1]
        for entry in range(start, stop):
            spread[indices[entry]] = values[entry]
        for slot, node in enumerate(nodes[row]):
            if node >= 0:
                total = np.float32(0)
                for entry in range(indptr[node], indptr[node + 1]):
                    total += values[entry] * spread[indices[entry]]
                out[row, slot] = total
        for entry in range(start, stop):
            spread[indices[entry]] = 0
