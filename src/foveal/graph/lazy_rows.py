"""A feature matrix whose rows are worked out when they are asked for."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import sparse

from foveal.graph.arrays import Floats, Ints, Matrix, batches
from foveal.graph.scratch import stacked_dense, stacked_sparse

_CELLS_AT_ONCE = 2**23
_ASKED_SHARE = 0.25
# Past the first few, a call is counted as this many rows, which is about what it costs.
_FREE_CALLS, _ROWS_A_CALL = 64, 2000


class LazyRows:
    """`matrix[rows]` costs what those rows do. Once many have been asked for, all are kept."""

    def __init__(self, make: Callable[[Ints], Matrix], count: int) -> None:
        """`make(rows)` gives float32 rows, always dense or always sparse."""
        first = make(np.arange(min(count, 1)))
        self.shape, self.is_sparse = (count, first.shape[1]), sparse.issparse(first)
        self._make, self._asked, self._calls = make, 0, 0
        self.kept: Matrix | None = None

    def __getitem__(self, rows: Ints) -> Matrix:
        self._calls += 1
        self._asked += len(rows) + _ROWS_A_CALL * (self._calls > _FREE_CALLS)
        if self.kept is None and self._asked <= _ASKED_SHARE * self.shape[0]:
            return self._make(np.asarray(rows))
        matrix = self.whole()
        return matrix[rows] if self.is_sparse else matrix.take(rows, 0)

    def whole(self) -> Matrix:
        if self.kept is None:
            size = max(_CELLS_AT_ONCE // min(max(self.shape[1], 1), 512), 1)
            pieces = map(self._make, batches(np.arange(self.shape[0]), size))
            self.kept = (stacked_sparse if self.is_sparse else stacked_dense)(pieces, self.shape)
        return self.kept


Rows: TypeAlias = Matrix | LazyRows
"""Either has `shape`, and gives a `Matrix` for an array of row numbers."""


def whole(rows: Rows) -> Matrix:
    return rows.whole() if isinstance(rows, LazyRows) else rows


def rows_or_blank(table: Rows | None, rows: Ints) -> Floats:
    """Without a table, rows of no columns."""
    return np.empty((len(rows), 0), np.float32) if table is None else table[rows]


def at_hand(rows: Rows) -> Matrix | None:
    """The whole matrix, where that takes no work."""
    return rows.kept if isinstance(rows, LazyRows) else rows


def is_sparse(rows: Rows) -> bool:
    return rows.is_sparse if isinstance(rows, LazyRows) else sparse.issparse(rows)
