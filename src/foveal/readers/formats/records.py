"""A graph from a format that lists its nodes and edges as records with attributes."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from foveal.graph.graph import Graph
from foveal.readers.endpoints import EdgeTable
from foveal.readers.ids import distinct_ids
from foveal.readers.node_tables import NodeTable, assemble
from foveal.readers.options import Options
from foveal.readers.tables.cells import check_field_lengths, no_rows
from foveal.readers.tables.headers import as_declared
from foveal.readers.tables.records import frame_of_records
from foveal.readers.tables.table import Table

# Spelled so that they meet no attribute's name.
ID, SOURCE, TARGET = "~id", "~source", "~target"


@dataclass
class Records:
    name: str
    nodes: list[dict[Any, Any]] = field(default_factory=list)
    edges: list[dict[Any, Any]] = field(default_factory=list)
    one_way: list[bool] = field(default_factory=list)
    """For each edge, whether the format calls it directed."""
    types: dict[str, dict[str, str]] = field(default_factory=lambda: {"node": {}, "edge": {}})
    """The declared types of attributes that are given as text."""
    notes: list[str] = field(default_factory=list)

    def graph(self, options: Options) -> Graph:
        if not self.nodes:
            raise no_rows(self.name)
        edges, notes = self.edges, list(self.notes)
        if options.directed:
            mutual = [e for e, one_way in zip(edges, self.one_way, strict=True) if not one_way]
            mutual = [edge for edge in mutual if edge[SOURCE] != edge[TARGET]]
            edges = edges + [e | {SOURCE: e[TARGET], TARGET: e[SOURCE]} for e in mutual]
        elif any(self.one_way):
            notes.append("its edges have directions, which only --directed keeps")

        nodes = self._table("node", self.nodes, [ID])
        identified = NodeTable(nodes, ID, distinct_ids(nodes, ID))
        links = EdgeTable(self._table("edge", edges, [SOURCE, TARGET]), SOURCE, TARGET)
        graph = assemble([identified], [links], options)
        sentences = (*(f"{self.name}: {note}." for note in notes), *graph.origin.notes)
        origin = replace(graph.origin, name=self.name, options={}, notes=sentences)
        column = options.column("id", graph.table.columns, self.name)
        if column is None:
            return replace(graph, origin=origin)
        named = Table(nodes.name, graph.table, range(1, len(graph) + 1))
        origin = replace(origin, options={"id": column})
        ids = distinct_ids(named, column)
        return replace(graph, ids=ids, table=named.without(column), origin=origin)

    def _table(self, kind: str, records: list[dict[Any, Any]], keys: list[str]) -> Table:
        frame = frame_of_records(self.name, records)
        if not records:
            frame = pl.DataFrame(schema=dict.fromkeys(keys, pl.String))
        table = Table(f"{self.name}'s {kind}s", frame, np.arange(1, len(records) + 1))
        check_field_lengths(table)
        declared = self.types[kind]
        columns = [
            as_declared(table, column, declared[column.name])
            if column.name in declared and column.dtype == pl.String
            else column
            for column in frame
        ]
        return replace(table, frame=pl.DataFrame(columns))
