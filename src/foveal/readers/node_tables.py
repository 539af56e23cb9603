"""One graph from tables of nodes and of edges."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from foveal.errors import InputError, listed
from foveal.features.column_names import match
from foveal.features.node_kinds import NODE_KINDS, describe_kinds, kind_name
from foveal.graph.arrays import Ints
from foveal.graph.graph import Graph, take_rows
from foveal.graph.origin import Origin
from foveal.readers.endpoints import EdgeTable, find_endpoints
from foveal.readers.ids import (
    SAMPLED_ROWS,
    could_hold_ids,
    distinct_ids,
    id_column,
    mostly_among,
    sorted_ids,
)
from foveal.readers.linking import linked
from foveal.readers.lookup import positions
from foveal.readers.names import NODE_IDS
from foveal.readers.options import Options
from foveal.readers.strays import Strays
from foveal.readers.tables.cells import no_rows, without_repeated_header
from foveal.readers.tables.table import Table, categories, shared_decimal_comma, stacked


class NodeTable(NamedTuple):
    table: Table
    column: str | None
    ids: pl.Series


def read_graph(nodes: Sequence[Table], edges: Sequence[Table], options: Options) -> Graph:
    """The graph whose items are the first table's rows; with no node table, every endpoint."""
    identified = identify(nodes, edges, options)
    known = pl.concat([part.ids for part in identified]) if identified else None
    return assemble(identified, [find_endpoints(t, options, known) for t in edges], options)


def identify(nodes: Sequence[Table], edges: Sequence[Table], options: Options) -> list[NodeTable]:
    """Find each node table's ids."""
    identified = []
    for number, table in enumerate(map(without_repeated_header, nodes)):
        if not number and not len(table):
            raise no_rows(table.name)
        column = id_column(table, options.relaxed("id") if number else options, NODE_IDS)
        if column is None:
            column = _column_that_edges_name(table, edges, options, shared=len(nodes) > 1)
            used = f"the values of column {column!r}" if column else "its row numbers, from 0"
            table = table.noting(f"no column is called id, so the ids are {used}")
        identified.append(NodeTable(table, column, distinct_ids(table, column)))
    return identified


def _column_that_edges_name(
    table: Table, edges: Sequence[Table], options: Options, *, shared: bool
) -> str | None:
    samples = [
        column.cast(pl.String).unique()
        for edge_table in edges
        for column in edge_table.frame.head(SAMPLED_ROWS)
        if could_hold_ids(column)
    ]
    features = {match(name, table.columns, table.name) for name in options.target + options.use}
    candidates = [
        column.name
        for column in table.frame
        if column.name not in features
        and could_hold_ids(column)
        and 2 * column.n_unique() > len(column)
        and any(mostly_among(sample, column.cast(pl.String)) for sample in samples)
    ]
    distinct = [name for name in candidates if table.frame[name].is_unique().all()]
    if len(distinct) == 1:
        return distinct[0]
    # A first column with a few repeats is an id column in need of repair, and is reported as one.
    if not distinct and table.columns[0] in candidates:
        return table.columns[0]
    if distinct or shared:
        raise InputError(
            f"{table.name}: cannot tell which of {listed(distinct or table.columns, 10)} "
            "holds the ids; name it with --id, or call it id"
        )
    return None


def assemble(
    nodes: Sequence[NodeTable],
    edges: Sequence[EdgeTable],
    options: Options,
    also: pl.Series | None = None,
) -> Graph:
    """Join nodes and edges. `also` holds ids that are treated as the edges' ends are."""
    ends = [part.ends() for part in edges]
    values = pl.concat([*(end[0] for end in ends), *(end[1] for end in ends)])
    ids, table = all_nodes(nodes)
    added = ids.clear()
    if not nodes or options.unknown_nodes == "add":
        added = added_ids(values if also is None else pl.concat([values, also]), ids, edges)
        table = stacked([table, pl.DataFrame()], [len(ids), len(added)])
        ids = pl.concat([ids, added])

    sources, targets = positions(values, ids).reshape(2, -1)
    edge_table = stacked([part.attributes() for part in edges], [len(e.table) for e in edges])
    kept = known_edges(edges, sources, targets, options, (nodes or edges)[0].table.name)
    dropped = 0 if kept is None else len(sources) - len(kept)
    if kept is not None:
        sources, targets, edge_table = sources[kept], targets[kept], take_rows(edge_table, kept)
    return linked(
        ids.rechunk(),
        sources,
        targets,
        directed=options.directed,
        origin=graph_origin(nodes, edges, table.columns, added, dropped),
        table=table,
        edge_table=edge_table,
    )


def added_ids(named: pl.Series, listed_ids: pl.Series, edges: Sequence[EdgeTable]) -> pl.Series:
    """The ids that edges name and no node table lists."""
    if len(listed_ids):
        named = named.filter(~named.is_in(listed_ids.implode()))
    elif not len(named):
        raise no_rows(edges[0].table.name)
    added = sorted_ids(named)
    _check_added(added, pl.concat([listed_ids, added]), edges[-1].table.name)
    return added


def graph_origin(
    nodes: Sequence[NodeTable],
    edges: Sequence[EdgeTable],
    columns: Sequence[str],
    added: pl.Series,
    dropped: int,
) -> Origin:
    """`columns` are those that `all_nodes` gave."""
    tables = [part.table for part in nodes] + [part.table for part in edges]
    if len(gaps := added.filter(added.is_in(["NULL", "null", "NaN", "\\N"]))):
        tables[-1] = tables[-1].noting(
            f"{listed(gaps)} counts as an id; if it marks a gap, remove those edges"
        )
    origin = origin_of(tables, nodes[0].column if nodes else None, edges[0])
    if len(nodes) > 1:
        kinds = describe_kinds(columns[-1], [(n.table.name, n.table.columns) for n in nodes])
        origin = replace(origin, options={**origin.options, NODE_KINDS: kinds})
    has_context = nodes and (len(added) or any(len(part.ids) for part in nodes[1:]))
    counts = {"added_nodes": len(added) if nodes else 0, "dropped_edges": dropped}
    return replace(origin, counts=counts, items=len(nodes[0].ids) if has_context else None)


def _check_added(added: pl.Series, ids: pl.Series, name: str) -> None:
    """A data frame writes whole numbers as `2.0` once their column has had a gap."""
    fractions = added.filter(added.str.contains(r"^[0-9]+\.0$"))
    twins = fractions.filter(fractions.str.strip_suffix(".0").is_in(ids.implode()))
    if len(twins) > 1:
        raise InputError(
            f"{name}: the ids {listed(twins)} also occur without the .0; write each node's id "
            "one way, or list them in a node table if they differ"
        )


def origin_of(tables: Sequence[Table], id_name: str | None, edges: EdgeTable) -> Origin:
    keys = {"id": id_name, "edge_source": edges.source, "edge_target": edges.target}
    return Origin(
        name=tables[0].name,
        options={key: column for key, column in keys.items() if column},
        notes=tuple(str(note) for table in tables for note in table.notes),
        decimal_comma=shared_decimal_comma(tables),
    )


def known_edges(
    edges: Sequence[EdgeTable], sources: Ints, targets: Ints, options: Options, nodes_name: str
) -> Ints | None:
    """The edges to keep where some have an unknown end (numbered -1) and may be dropped."""
    unknown = (sources < 0) | (targets < 0)
    if not unknown.any():
        return None
    if options.unknown_nodes == "drop":
        return np.flatnonzero(~unknown)
    start = 0
    for part in edges:
        strays, span = Strays(), slice(start, start + len(part.table))
        strays.take_in(part, sources[span], targets[span])
        strays.refuse(nodes_name)
        start = span.stop
    return None


def all_nodes(nodes: Sequence[NodeTable]) -> tuple[pl.Series, pl.DataFrame]:
    if not nodes:
        return pl.Series("id", [], pl.String), pl.DataFrame()
    ids, sizes = pl.concat([part.ids for part in nodes]), [len(part.ids) for part in nodes]
    table = stacked([part.table.without(part.column) for part in nodes], sizes)
    if len(nodes) == 1:
        return ids, table
    if len(clashes := ids.filter(ids.is_duplicated()).unique(maintain_order=True)):
        names = [part.table.name for part in nodes if (part.ids == clashes[0]).any()]
        raise InputError(
            f"{names[0]} and {names[1]} both hold the ids {listed(clashes)}; "
            "give each kind of node a prefix of its own, in the edges too"
        )
    name = "kind"
    while match(name, table.columns, nodes[0].table.name):
        name = f"node_{name}"
    kinds = np.repeat([kind_name(position) for position in range(len(nodes))], sizes)
    return ids, pl.DataFrame([*table, categories(name, kinds)])
