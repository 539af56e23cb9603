"""Many graphs from three tables: graphs, nodes and edges."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from foveal.errors import InputError, counted, listed
from foveal.graph.arrays import Ints, offsets_of, owners_of
from foveal.graph.graph import take_rows
from foveal.graph.graph_set import GraphSet
from foveal.readers.endpoints import find_endpoints
from foveal.readers.ids import check_distinct, distinct_ids, id_column, id_text, sorted_ids
from foveal.readers.linking import linked
from foveal.readers.lookup import positions
from foveal.readers.names import GRAPH_IDS, NODE_IDS, usual_column
from foveal.readers.node_tables import known_edges, origin_of
from foveal.readers.options import Options
from foveal.readers.tables.cells import no_rows, without_repeated_header
from foveal.readers.tables.table import Table, stacked


def graph_column(table: Table) -> str | None:
    return usual_column(table.columns, GRAPH_IDS)


def mark_graphs(nodes: Sequence[Table], edges: Sequence[Table]) -> bool:
    """Whether the tables of `--nodes` and `--edges` say which graph each row belongs to."""
    return any(map(graph_column, nodes)) and any(map(graph_column, edges))


def read_graph_set(
    graphs: Table, nodes: Sequence[Table], edges: Sequence[Table], options: Options
) -> GraphSet:
    """Each row of `graphs` is an item. A node's id need only be distinct within its graph."""
    graphs = without_repeated_header(graphs)
    if not len(graphs):
        raise no_rows(graphs.name)
    column = id_column(graphs, options, (*GRAPH_IDS, "id"))
    graph_ids = distinct_ids(graphs, column)
    nodes = [_in_listed_graphs(t, graphs.name, graph_ids, options) for t in nodes]
    edges = [_in_listed_graphs(t, graphs.name, graph_ids, options) for t in edges]
    keys, table = _keyed_nodes(nodes, graph_ids)

    node_ids = keys.str.splitn(" ", 2).struct[1]
    found = [find_endpoints(t, options, node_ids) for t in map(_graph_column_apart, edges)]
    owners = np.concatenate([_owners(t, graph_ids) for t in edges])
    ends = pl.concat(
        [_keys(owners, pl.concat([part.ends()[side] for part in found])) for side in (0, 1)]
    )
    counts = {}
    if options.unknown_nodes == "add":
        added = sorted_ids(ends.filter(~ends.is_in(keys.implode())))
        table = stacked([table, pl.DataFrame()], [len(keys), len(added)])
        keys, counts["added_nodes"] = pl.concat([keys, added]), len(added)

    fields = keys.str.splitn(" ", 2).struct
    membership = fields[0].cast(pl.Int64).to_numpy()
    sizes = np.bincount(membership, minlength=len(graph_ids))
    if len(empty := np.flatnonzero(sizes == 0)):
        raise graphs.error(
            int(empty[0]),
            f"{nodes[0].name} has no node for the graphs {listed(graph_ids[empty])}; "
            "add their nodes or remove these rows",
        )
    order = np.argsort(membership, kind="stable")
    sources, targets = positions(ends, keys[order]).reshape(2, -1)
    edge_table = stacked([part.attributes() for part in found], [len(t) for t in edges])
    kept = known_edges(found, sources, targets, options, f"their graph in {nodes[0].name}")
    if kept is not None:
        counts["dropped_edges"] = len(sources) - len(kept)
        sources, targets, edge_table = sources[kept], targets[kept], take_rows(edge_table, kept)
    origin = origin_of([graphs, *nodes, *(part.table for part in found)], column, found[0])
    union = linked(
        fields[1][order],
        sources,
        targets,
        directed=options.directed,
        origin=replace(origin, counts=counts),
        table=take_rows(table, order),
        edge_table=edge_table,
    )
    return GraphSet(graph_ids, union, offsets_of(sizes), graphs.without(column), union.origin)


def numbers_within(offsets: Ints) -> pl.Series:
    """Ids for nodes that have none: each one's 0-based number in its own graph."""
    return pl.Series("id", np.arange(offsets[-1]) - offsets[owners_of(offsets)]).cast(pl.String)


def _graph_column_apart(table: Table) -> Table:
    return replace(table, frame=table.without(graph_column(table)), header=None)


def _owners(table: Table, graph_ids: pl.Series) -> Ints:
    column = graph_column(table)
    if column is None:
        raise InputError(f"{table.name}: add a column called graph, as the other tables have")
    return positions(id_text(table, column), graph_ids)


def _in_listed_graphs(table: Table, name: str, graph_ids: pl.Series, options: Options) -> Table:
    table = without_repeated_header(table)
    unknown = np.flatnonzero(_owners(table, graph_ids) < 0)
    if not len(unknown):
        return table
    if options.unknown_nodes == "drop":
        dropped = counted(len(unknown), "row")
        table = table.noting(f"dropped {dropped} of graphs that are not in {name}")
        return table.filter(pl.Series(_owners(table, graph_ids) >= 0))
    examples = table.frame[str(graph_column(table))][unknown].unique(maintain_order=True)
    raise table.error(
        int(unknown[0]),
        f"the graphs {listed(examples)} are not in {name}; add them, name its id column with "
        "--id, or pass --unknown-nodes drop",
    )


def _keys(owners: Ints, ids: pl.Series) -> pl.Series:
    """A graph's number and a node's id as one text, distinct across graphs."""
    return (pl.Series(owners).cast(pl.String) + " " + ids).alias("id")


def _keyed_nodes(nodes: Sequence[Table], graph_ids: pl.Series) -> tuple[pl.Series, pl.DataFrame]:
    keys, frames = [], []
    for table in nodes:
        owners = _owners(table, graph_ids)
        column = id_column(table, Options(), NODE_IDS)
        if column is None:
            within = pl.int_range(pl.len()).over("graph").cast(pl.String)
            ids = pl.DataFrame({"graph": owners}).select(within).to_series()
        else:
            ids = id_text(table, column)
        keys.append(_keys(owners, ids))
        check_distinct(table, keys[-1], ids)
        frames.append(table.without(column, graph_column(table)))
    joined = pl.concat(keys)
    if len(nodes) > 1 and len(clashes := joined.filter(joined.is_duplicated())):
        raise InputError(
            f"{' and '.join(table.name for table in nodes)} share the id "
            f"{clashes[0].split(' ', 1)[1]!r} within one graph; give each node an id of its own"
        )
    return joined, stacked(frames, [len(table) for table in nodes])
