"""Pairs of nodes in one graph, each pair an item."""

from dataclasses import dataclass, field
from typing import ClassVar

import polars as pl

from foveal.graph.arrays import Ints
from foveal.graph.graph import Graph
from foveal.graph.origin import Origin


@dataclass(frozen=True, eq=False, repr=False)
class PairSet:
    level: ClassVar[str] = "link"

    ids: pl.Series
    """Each pair's id, as text."""
    graph: Graph
    ends: Ints
    """Node numbers, of shape (pairs, 2)."""
    table: pl.DataFrame = field(default_factory=pl.DataFrame)
    """A row a pair, without the id and the ends. It may have no columns."""
    origin: Origin = field(default_factory=Origin)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"PairSet(pairs={len(self)}, graph={self.graph})"
