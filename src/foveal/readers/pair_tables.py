"""A table of node pairs, and the graph that they lie in."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from foveal.errors import listed
from foveal.graph.pair_set import PairSet
from foveal.readers.endpoints import find_endpoints
from foveal.readers.ids import distinct_ids, id_column
from foveal.readers.lookup import positions
from foveal.readers.names import PAIR_IDS
from foveal.readers.node_tables import assemble, identify
from foveal.readers.options import Options
from foveal.readers.tables.cells import no_rows
from foveal.readers.tables.table import Table, shared_decimal_comma


def read_pair_set(
    pairs: Table, nodes: Sequence[Table], edges: Sequence[Table], options: Options
) -> PairSet:
    """The pairs' ends are found as the edges' are. `id` is for the node table, if any."""
    identified = identify(nodes, edges, options)
    known = pl.concat([part.ids for part in identified]) if identified else None
    found = find_endpoints(pairs, options.relaxed("edge_source", "edge_target"), known)
    pairs = found.table
    if not len(pairs):
        raise no_rows(pairs.name)
    if options.edge_source in pairs.columns and options.edge_target in pairs.columns:
        options = options.relaxed("edge_source", "edge_target")
    names = pl.concat(found.ends())
    graph = assemble(identified, [find_endpoints(t, options, known) for t in edges], options, names)

    ends = positions(names, graph.ids)
    if len(unknown := np.flatnonzero(ends < 0)):
        raise pairs.error(
            int((unknown % len(pairs)).min()),
            f"the ids {listed(names[unknown].unique(maintain_order=True))} are not in "
            f"{graph.origin.name}; add them there, or pass --unknown-nodes add",
        )
    column = id_column(pairs, Options() if nodes else options, PAIR_IDS)
    typed = {key: getattr(options, key) for key in ("id", "edge_source", "edge_target")}
    remembered = {key: name for key, name in typed.items() if name} | {"pairs": True}
    origin = replace(
        graph.origin,
        name=pairs.name,
        options={**graph.origin.options, **remembered},
        notes=(*map(str, pairs.notes), *graph.origin.notes),
        items=None,
        decimal_comma=shared_decimal_comma([pairs, *nodes, *edges]),
    )
    table = pairs.without(column, found.source, found.target)
    ends = np.ascontiguousarray(ends.reshape(2, -1).T, np.int64)
    return PairSet(distinct_ids(pairs, column), graph, ends, table, origin)
