"""Some of a set's graphs, side by side, with all that a model may read of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from foveal.graph.adjacency import Adjacency
from foveal.graph.arrays import Floats, Ints, Matrix, offsets_of, owners_of
from foveal.graph.batches import take_graphs
from foveal.graph.lazy_rows import rows_or_blank
from foveal.training.problem import Inputs, Shape


@dataclass(frozen=True, eq=False)
class GraphBatch:
    nodes: Ints
    """Each node's number in the whole set."""
    offsets: Ints
    x: Matrix
    links: Adjacency
    """Each node's neighbours in either direction."""
    edge_attr: Floats
    """A row for each entry of `links`. If edges are directed, it ends in two flags: in and out."""
    item_x: Floats
    smiles: Sequence[str] | None
    directed: bool

    @classmethod
    def of(cls, inputs: Inputs, graphs: Ints) -> Self:
        assert inputs.offsets is not None
        graph, (neighbours, edge_rows) = inputs.graph, inputs.graph.neighbours
        links, offsets, nodes, entries = take_graphs(neighbours, inputs.offsets, graphs)
        edge_attr = rows_or_blank(inputs.edge_attr, edge_rows[entries])
        if graph.directed:
            own, others = nodes[links.rows], nodes[links.indices]
            flags = graph.links.holds(others, own), graph.links.holds(own, others)
            edge_attr = np.column_stack([edge_attr, *flags])
        smiles = None if inputs.smiles is None else [inputs.smiles[number] for number in graphs]
        item_x = rows_or_blank(inputs.item_x, graphs)
        return cls(
            nodes, offsets, inputs.x[nodes], links, edge_attr, item_x, smiles, graph.directed
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> Ints:
        return owners_of(self.offsets)

    @property
    def incoming(self) -> Adjacency:
        """Each node's sources."""
        if not self.directed:
            return self.links
        kept = self.edge_attr[:, -2] > 0
        return Adjacency(offsets_of(kept)[self.links.indptr], self.links.indices[kept])

    def totals(self, values: Matrix) -> Matrix:
        """The sum over each graph's nodes."""
        return run_totals(values, self.offsets)


def run_totals(values: Matrix, offsets: Ints) -> Matrix:
    """The sum of each run of rows, any of which may be empty."""
    count = values.shape[0]
    members = np.ones(count, np.float32), np.arange(count), offsets
    return sparse.csr_array(members, shape=(len(offsets) - 1, count)) @ values


def edge_width(shape: Shape) -> int:
    return shape.edge_features + 2 * shape.directed
