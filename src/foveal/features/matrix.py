"""Ready-made feature matrices, changed as little as possible."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from foveal.errors import InputError
from foveal.features.scaling import Scale
from foveal.graph.arrays import Matrix

# A column within these limits trains well as it is.
_LARGEST_VALUE = 10.0
_SMALLEST_RANGE = 0.01
# A later outlier in such a column would otherwise swamp every node that reads it.
_LIMIT = 100.0


@dataclass(frozen=True)
class MatrixEncoder:
    columns: int
    was_sparse: bool
    mostly_zeros: bool
    scales: dict[int, Scale]
    """The dense columns that need scaling."""
    with_gaps: list[int]
    """The dense columns that get a second one, which is 1 where they have a gap."""

    @classmethod
    def fit(cls, matrix: Matrix) -> Self:
        if sparse.issparse(matrix):
            return cls(matrix.shape[1], True, True, {}, [])
        finite = np.isfinite(matrix)
        low = matrix.min(axis=0, where=finite, initial=np.inf).astype(np.float64)
        high = matrix.max(axis=0, where=finite, initial=-np.inf).astype(np.float64)
        large = np.maximum(high, -low) > _LARGEST_VALUE
        narrow = (high > low) & (high - low < _SMALLEST_RANGE)
        mostly_zeros = bool(np.count_nonzero(matrix) < 0.1 * matrix.size)
        # Rare words have small weights, and are meant to.
        badly_scaled = large if mostly_zeros else large | narrow
        scales = {int(j): Scale.fit(matrix[:, j]) for j in np.flatnonzero(badly_scaled)}
        with_gaps = np.flatnonzero(~finite.all(axis=0)).tolist()
        return cls(matrix.shape[1], False, mostly_zeros, scales, with_gaps)

    @property
    def width(self) -> int:
        return self.columns + len(self.with_gaps)

    def names(self, columns: list[str] | None = None) -> list[str]:
        columns = columns or [f"feature {number}" for number in range(self.columns)]
        return columns + [f"{columns[number]} is empty" for number in self.with_gaps]

    def encode(self, matrix: Matrix, where: str) -> Matrix:
        if sparse.issparse(matrix):
            matrix = self._resized(matrix)
            if not (self.scales or self.with_gaps):
                np.nan_to_num(matrix.data, copy=False, posinf=0.0, neginf=0.0)
                return matrix
            matrix = matrix.toarray()
        if matrix.shape[1] != self.columns:
            raise InputError(
                f"{where}: the features have {matrix.shape[1]} columns, but the model was fitted "
                f"on {self.columns}; give features of the same form"
            )
        gaps = ~np.isfinite(matrix)
        tame = matrix.min(initial=0) >= -_LIMIT and matrix.max(initial=0) <= _LIMIT
        if tame and not (self.scales or self.with_gaps):
            return matrix
        result = np.where(gaps, 0, matrix).clip(-_LIMIT, _LIMIT).astype(np.float32, copy=False)
        for column, scale in self.scales.items():
            result[:, column] = scale.apply(matrix[:, column])
        return np.hstack([result, gaps[:, self.with_gaps]])

    def _resized(self, matrix: Matrix) -> sparse.csr_array:
        """A list of active features is as wide as its largest id, which differs between files."""
        resized = sparse.csr_array(matrix, dtype=np.float32, copy=True)
        resized.resize((matrix.shape[0], self.columns))
        return resized

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"scales": {str(j): vars(scale) for j, scale in self.scales.items()}}

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> Self:
        scales = {int(j): Scale(**scale) for j, scale in dict(state["scales"]).items()}
        flags = bool(state["was_sparse"]), bool(state["mostly_zeros"])
        encoder = cls(int(state["columns"]), *flags, scales, [int(j) for j in state["with_gaps"]])
        if not all(0 <= column < encoder.columns for column in [*scales, *encoder.with_gaps]):
            raise ValueError("a matrix column is out of range")
        return encoder
