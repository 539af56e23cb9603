"""The encoders of one table's columns, side by side."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from scipy import sparse

from foveal.errors import InputError, listed
from foveal.features.column_names import column_key
from foveal.features.columns import (
    BooleanEncoder,
    ColumnEncoder,
    DateEncoder,
    NumberEncoder,
    Sample,
)
from foveal.features.kinds import Verdict, decide_kind
from foveal.features.values import Source, column_of
from foveal.features.vectors import VectorEncoder
from foveal.features.vocabularies import CategoryEncoder, ListEncoder, TextEncoder
from foveal.graph.arrays import Ints, Matrix, as_dense

ENCODERS: dict[str, type[ColumnEncoder]] = {
    "number": NumberEncoder,
    "boolean": BooleanEncoder,
    "date": DateEncoder,
    "category": CategoryEncoder,
    "list": ListEncoder,
    "vector": VectorEncoder,
    "text": TextEncoder,
}
_CACHED_ROWS = 2048


@dataclass(frozen=True)
class TableEncoder:
    columns: dict[str, ColumnEncoder]
    """In the order of their names, so that the file's own order never matters."""

    @classmethod
    def fit(
        cls,
        table: pl.DataFrame,
        rows: Ints,
        source: Source,
        *,
        exclude: Collection[str] = (),
        most_levels: int,
    ) -> tuple[Self, dict[str, Verdict]]:
        """The encoder, and the verdict on every column."""
        ignored = {column_key(name) for name in source.origin.ignore}
        forced = {column_key(name) for name in source.origin.use}
        columns, verdicts = {}, {}
        for name in _in_order(table.columns):
            key = column_key(name)
            if name in exclude or key in ignored:
                verdicts[name] = Verdict("ignored")
                continue
            sample = Sample(table[name], rows, source, most_levels)
            verdicts[name] = decide_kind(sample.values, forced=key in forced)
            if encoder := ENCODERS.get(verdicts[name].kind):
                columns[name] = encoder.fit(sample)
        return cls(columns), verdicts

    @property
    def width(self) -> int:
        return sum(column.width for column in self.columns.values())

    def names(self) -> list[str]:
        return [one for name, column in self.columns.items() for one in column.names(name)]

    def encode(self, table: pl.DataFrame, count: int, source: Source, what: str) -> list[Matrix]:
        """A block for each column. `what` names the table's rows in a message."""
        if not count:
            return [np.zeros((0, column.width), np.float32) for column in self.columns.values()]
        pairs = zip(self.columns.values(), self.columns_in(table, source, what), strict=True)
        return [column.encode(series, source) for column, series in pairs]

    def columns_in(self, table: pl.DataFrame, source: Source, what: str) -> list[pl.Series]:
        """The table's column for each encoder."""
        present = {column_key(name) for name in table.columns}
        if missing := [name for name in self.columns if column_key(name) not in present]:
            raise InputError(
                f"{source.origin.name}: the model needs the {what} column"
                f"{'s' * (len(missing) > 1)} {listed(missing)}; "
                f"found {listed(table.columns, 10) or 'none'}"
            )
        return [column_of(table, name, source.origin) for name in self.columns]

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "kind": column.kind} | column.to_json()
            for name, column in self.columns.items()
        ]

    @classmethod
    def from_json(cls, state: list[dict[str, Any]]) -> Self:
        return cls({str(one["name"]): ENCODERS[one["kind"]].from_json(one) for one in state})


def _in_order(names: Sequence[str]) -> list[str]:
    return sorted(names, key=lambda name: (column_key(name), name))


def side_by_side(blocks: Sequence[Matrix], *, as_sparse: bool = False) -> Matrix:
    """The blocks as one float32 matrix."""
    if as_sparse:
        parts = [sparse.csr_array(block, dtype=np.float32) for block in blocks]
        joined = parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr")
        joined.sum_duplicates()
        return joined
    dense = list(map(as_dense, blocks))
    if len(dense) == 1:
        return np.ascontiguousarray(dense[0], np.float32)
    joined = np.empty((len(dense[0]), sum(block.shape[1] for block in dense)), np.float32)
    # Narrow blocks are written four times as fast to rows that stay in the processor's cache.
    for start in range(0, len(joined), _CACHED_ROWS):
        rows = slice(start, start + _CACHED_ROWS)
        np.concatenate([block[rows] for block in dense], axis=1, out=joined[rows])
    return joined
