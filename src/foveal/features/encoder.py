"""Everything that turns data into a model's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from foveal.chemistry import ATOM_FEATURES
from foveal.errors import InputError
from foveal.features.column_names import column_key
from foveal.features.data_tables import allowed_rows, item_table, sources_of
from foveal.features.kinds import Verdict
from foveal.features.matrix import MatrixEncoder
from foveal.features.molecules import MoleculeEncoder
from foveal.features.node_kinds import NODE_KINDS, with_kinds_as_fitted
from foveal.features.structure import STRUCTURE_FEATURES, STRUCTURE_WIDTH, structural_features
from foveal.features.table import TableEncoder, side_by_side
from foveal.features.targets import labelled
from foveal.features.values import Source
from foveal.graph.arrays import Bools, Floats, Ints, Matrix
from foveal.graph.data import Data, graph_of, is_molecular, readable
from foveal.graph.graph_set import GraphSet

# The most categories, list items or words that one column keeps. Only nodes' may be sparse.
_MOST_NODE_LEVELS = 2000
_MOST_ITEM_LEVELS = 256
_MOST_EDGE_LEVELS = 32
_WIDE = 128


@dataclass(frozen=True, eq=False)
class Encoded:
    x: Matrix
    """A row a node."""
    edge_attr: Floats | None
    """A row for each row of the edge table."""
    item_x: Floats | None
    """A row a graph or pair, from its own columns."""


@dataclass(frozen=True)
class FeatureEncoder:
    nodes: TableEncoder
    edges: TableEncoder
    items: TableEncoder
    matrix: MatrixEncoder | None
    is_sparse: bool
    kinds: dict[str, str]
    """How each column is treated. Where tables share a name: `node.name` and `edge.name`."""
    notes: list[str]
    """What was left out or assumed, and why."""
    node_kinds: dict[str, Any] | None = None
    """What tells the node tables apart, where there were several."""
    molecules: MoleculeEncoder | None = None

    @classmethod
    def fit(
        cls, data: Data, rows: Ints, *, exclude: Sequence[str] = (), first: Ints | None = None
    ) -> Self:
        """Learns from the items `rows` alone, leaving out the items' columns `exclude`.

        Where the nodes are too many, it learns from a sample, which begins with those in `first`.
        """
        graph, chosen = graph_of(data), np.zeros(len(data), bool)
        chosen[rows] = True
        rows = np.flatnonzero(chosen)
        keys = {column_key(name) for name in exclude}
        excluded = [name for name in data.table.columns if column_key(name) in keys]
        if is_molecular(data):
            return cls._fit_molecules(data, rows, excluded)
        node_rows, edge_rows = allowed_rows(data, rows, rows[:0] if first is None else first)
        node_source, edge_source, item_source = sources_of(data)
        nodes, on_nodes = TableEncoder.fit(
            graph.table,
            node_rows,
            node_source,
            exclude=excluded if data is graph else (),
            most_levels=_MOST_NODE_LEVELS,
        )
        edges, on_edges = TableEncoder.fit(
            graph.edge_table, edge_rows, edge_source, most_levels=_MOST_EDGE_LEVELS
        )
        items, on_items = TableEncoder.fit(
            item_table(data), rows, item_source, exclude=excluded, most_levels=_MOST_ITEM_LEVELS
        )
        matrix = None
        if graph.matrix is not None and graph.matrix.shape[1]:
            everything = len(node_rows) == len(graph)
            matrix = MatrixEncoder.fit(graph.matrix if everything else graph.matrix[node_rows])

        verdicts: dict[str, Verdict] = dict(on_items)
        for table, found in (("node", on_nodes), ("edge", on_edges)):
            for name, verdict in found.items():
                verdicts[f"{table}.{name}" if name in verdicts else name] = verdict
        notes = _remarks(verdicts)
        if data is graph and len(node_rows) < len(rows):
            notes.append(f"The columns are judged on a sample of {len(node_rows):,} nodes.")
        if matrix is None and not nodes.width:
            notes.append("The nodes have no features, so their degrees and triangles are used.")
        kinds = {name: verdict.kind for name, verdict in verdicts.items()}
        is_sparse, node_kinds = _suits_sparse(nodes, matrix), data.origin.options.get(NODE_KINDS)
        return cls(nodes, edges, items, matrix, is_sparse, kinds, notes, node_kinds)

    @classmethod
    def _fit_molecules(cls, data: GraphSet, rows: Ints, excluded: list[str]) -> Self:
        """Other columns count only where asked for: they often hold the answer in another form."""
        rows = rows[readable(data)[rows]]
        unused = [name for name in data.table.columns if name not in data.origin.use]
        source, exclude = sources_of(data)[2], {*excluded, *unused}
        items, verdicts = TableEncoder.fit(
            data.table, rows, source, exclude=exclude, most_levels=_MOST_ITEM_LEVELS
        )
        kinds = {name: verdict.kind for name, verdict in verdicts.items()}
        kinds[data.origin.options.get("smiles", "smiles")] = "smiles"
        if excluded:  # A molecule without a label teaches the model nothing.
            rows = rows[labelled(data.table, excluded)[rows]]
        fixed, molecules = TableEncoder({}), MoleculeEncoder.fit(data, rows)
        return cls(fixed, fixed, items, None, False, kinds, _remarks(verdicts), None, molecules)

    @property
    def width(self) -> int:
        """The number of columns of `Encoded.x`."""
        if self.molecules is not None:
            return len(ATOM_FEATURES)
        return self.nodes.width + (self.matrix.width if self.matrix else 0) or STRUCTURE_WIDTH

    @property
    def is_structural(self) -> bool:
        return self.matrix is None and self.molecules is None and not self.nodes.width

    def column_names(self) -> list[str]:
        """A readable name for each column of `Encoded.x`."""
        if self.molecules is not None:
            return list(ATOM_FEATURES)
        names = (self.matrix.names() if self.matrix else []) + self.nodes.names()
        return names or list(STRUCTURE_FEATURES)

    def unfamiliar(self, data: Data) -> Bools | None:
        """Which molecules are unlike those fitted on; None for other data."""
        if self.molecules is None or not is_molecular(data):
            return None
        return self.molecules.novelty.unfamiliar(data)

    def knowing(self, data: Data, rows: Ints) -> Self:
        """The same features, with these rows as the molecules that are familiar."""
        if self.molecules is None or not isinstance(data, GraphSet):
            return self
        return replace(self, molecules=MoleculeEncoder.fit(data, rows))

    def check(self, data: Data) -> None:
        if is_molecular(data) != (self.molecules is not None):
            raise InputError(
                f"{data.origin.name} holds molecules, but the model was fitted on other data"
                if self.molecules is None
                else f"{data.origin.name}: the model needs molecules; give SMILES or an SDF"
            )
        if self.matrix is not None and graph_of(data).matrix is None:
            raise InputError(
                f"{data.origin.name}: the model was fitted with a matrix of "
                f"{self.matrix.columns} node features; give one with --features"
            )

    def encode(self, data: Data) -> Encoded:
        """A few values that cannot be read count as gaps, with an `UnreadValuesWarning`."""
        self.check(data)
        graph, (node_source, edge_source, item_source) = graph_of(data), sources_of(data)
        if self.molecules is not None:
            x = side_by_side([graph.matrix])
        elif self.is_structural:
            x = structural_features(graph, np.arange(len(graph)))
        else:
            given = data.origin.options.get(NODE_KINDS)
            table = with_kinds_as_fitted(graph.table, given, self.node_kinds)
            x = self.encode_nodes(table, graph.matrix, len(graph), node_source)
        on_edges = self.edges.encode(graph.edge_table, graph.num_edges, edge_source, "edge")
        on_items = self.items.encode(item_table(data), len(data), item_source, data.level)
        item_x = side_by_side(on_items) if self.items.width else None
        if self.molecules is not None:
            return Encoded(x, side_by_side([graph.edge_table.to_numpy()]), item_x)
        return Encoded(x, side_by_side(on_edges) if self.edges.width else None, item_x)

    def encode_nodes(
        self, table: pl.DataFrame, matrix: Matrix | None, count: int, source: Source
    ) -> Matrix:
        blocks = self.nodes.encode(table, count, source, "node")
        if self.matrix is not None and matrix is not None:
            blocks.insert(0, self.matrix.encode(matrix, source.origin.name))
        return side_by_side(blocks, as_sparse=self.is_sparse)

    def to_json(self) -> dict[str, Any]:
        return {
            "nodes": self.nodes.to_json(),
            "edges": self.edges.to_json(),
            "items": self.items.to_json(),
            "matrix": self.matrix and self.matrix.to_json(),
            "is_sparse": self.is_sparse,
            "kinds": dict(self.kinds),
            "notes": list(self.notes),
            "node_kinds": self.node_kinds,
            "molecules": self.molecules and self.molecules.to_json(),
        }

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> Self:
        return cls(
            TableEncoder.from_json(state["nodes"]),
            TableEncoder.from_json(state["edges"]),
            TableEncoder.from_json(state["items"]),
            None if state["matrix"] is None else MatrixEncoder.from_json(state["matrix"]),
            bool(state["is_sparse"]),
            dict(state["kinds"]),
            list(state["notes"]),
            state.get("node_kinds"),
            MoleculeEncoder.from_json(state["molecules"]) if state.get("molecules") else None,
        )


def _remarks(verdicts: dict[str, Verdict]) -> list[str]:
    return [f"Column {name!r} {one.remark}." for name, one in verdicts.items() if one.remark]


def _suits_sparse(nodes: TableEncoder, matrix: MatrixEncoder | None) -> bool:
    if matrix is not None and matrix.was_sparse:
        return True
    parts = [(column.width, column.mostly_zeros) for column in nodes.columns.values()]
    if matrix is not None:
        parts.append((matrix.width, matrix.mostly_zeros))
    empty = sum(width for width, mostly_zeros in parts if mostly_zeros)
    return empty >= max(_WIDE, 0.75 * sum(width for width, _ in parts))
