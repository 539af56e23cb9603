"""Loops for building and searching neighbour lists."""

import numpy as np

from foveal.kernels.compiling import kernel


@kernel
def count_rows(rows: np.ndarray, counts: np.ndarray) -> None:
    for row in rows:
        counts[row] += 1


@kernel
def claim_places(rows: np.ndarray, cursors: np.ndarray) -> np.ndarray:
    """For each entry the next free place in its row, which `cursors` then moves past."""
    places = np.empty(len(rows), np.int64)
    for entry, row in enumerate(rows):
        places[entry] = cursors[row]
        cursors[row] += 1
    return places


@kernel
def lists(indices: np.ndarray, start: int, stop: int, node: int) -> bool:
    """Whether the rising run `indices[start:stop]` holds the node."""
    low, high = start, stop
    while low < high:
        middle = (low + high) // 2
        if indices[middle] < node:
            low = middle + 1
        else:
            high = middle
    return bool(low < stop and indices[low] == node)


@kernel
def rows_hold(
    indptr: np.ndarray, indices: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """Whether each row lists its column, by bisection."""
    found = np.zeros(len(rows), np.bool_)
    for entry, row in enumerate(rows):
        if 0 <= row < len(indptr) - 1:
            found[entry] = lists(indices, indptr[row], indptr[row + 1], columns[entry])
    return found
