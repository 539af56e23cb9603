"""Many graphs, each of them an item."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import polars as pl

from foveal.graph.arrays import Ints
from foveal.graph.batches import take_graphs
from foveal.graph.graph import Graph, take_rows
from foveal.graph.origin import Origin

if TYPE_CHECKING:
    from torch_geometric.data import Data


@dataclass(frozen=True, eq=False, repr=False)
class GraphSet:
    """Graphs with ids and columns of their own. Make one with `foveal.read`."""

    level: ClassVar[str] = "graph"

    ids: pl.Series
    """Each graph's id, as text."""
    union: Graph
    """All the graphs side by side. Its node ids may repeat between graphs."""
    offsets: Ints
    """Graph `g` has the nodes `offsets[g]:offsets[g + 1]` of `union`."""
    table: pl.DataFrame = field(default_factory=pl.DataFrame)
    """A row a graph, without the ids. It may have no columns."""
    origin: Origin = field(default_factory=Origin)
    molecules: pl.DataFrame | None = None
    """For molecules, a row a graph. `smiles` lists the atoms in the order of the graph's nodes.

    `error` is null, or the reason why the molecule has no nodes and an empty `smiles`.
    """

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        nodes, edges = len(self.union), self.union.num_edges
        return f"GraphSet(graphs={len(self)}, nodes={nodes}, edges={edges})"

    @property
    def shape(self) -> tuple[int]:
        """With a shape, scikit-learn takes rows from a set as it does from an array."""
        return (len(self),)

    def __getitem__(self, key: Any) -> Self:
        """The graphs that a number, slice, mask or list of numbers picks, as a set."""
        graphs = np.atleast_1d(np.arange(len(self))[key])
        links, offsets, nodes, entries = take_graphs(self.union.links, self.offsets, graphs)
        union = replace(
            self.union,
            ids=self.union.ids[nodes],
            links=links,
            listings=None,
            table=take_rows(self.union.table, nodes),
            edge_table=take_rows(self.union.edge_table, entries),
            matrix=None if self.union.matrix is None else self.union.matrix[nodes],
        )
        origin, table = replace(self.origin, folds={}), take_rows(self.table, graphs)
        molecules = None if self.molecules is None else self.molecules[graphs]
        return type(self)(self.ids[graphs], union, offsets, table, origin, molecules)

    def to_pyg(self) -> "list[Data]":
        """Each graph as PyTorch Geometric's `Data`."""
        from foveal.graph.pyg import set_to_data

        return set_to_data(self)
