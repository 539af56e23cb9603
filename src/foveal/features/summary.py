"""What was read and how it would be used, as plain JSON values."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from foveal.chemistry.identity import first_listings
from foveal.chemistry.scaffolds import scaffold_numbers
from foveal.features.checks import find_warnings, label_columns
from foveal.features.connections import components_of, has_self_loop, homophily, labelled_edges
from foveal.features.data_tables import allowed_rows, item_table, sources_of
from foveal.features.encoder import FeatureEncoder
from foveal.features.targets import Targets
from foveal.features.values import UnreadValuesWarning
from foveal.graph.arrays import Floats, Ints, owners_of
from foveal.graph.data import Data, graph_of, is_molecular, readable
from foveal.graph.graph import Graph, take_rows
from foveal.graph.graph_set import GraphSet
from foveal.graph.pair_set import PairSet


def summarise(data: Data, columns: Sequence[str] = (), task: str | None = None) -> dict[str, Any]:
    """Sizes, each column's treatment, notes and warnings; with target `columns`, the labels too."""
    graph = graph_of(data)
    columns = columns or data.origin.targets
    targets = Targets.fit(data.table, columns, task=task, origin=data.origin) if columns else None
    excluded = targets.columns if targets else ()
    encoder = FeatureEncoder.fit(
        data, np.arange(len(data)), exclude=[*excluded, *data.origin.targets]
    )
    found = _unread_values(data, encoder)
    if targets is not None:
        found += find_warnings(data, targets, encoder, None)
    return {
        "name": data.origin.name,
        "level": data.level,
        "graphs": len(data) if isinstance(data, GraphSet) else 1,
        "nodes": len(graph),
        "edges": graph.num_edges,
        "pairs": len(data) if isinstance(data, PairSet) else None,
        "directed": graph.directed,
        "graph_sizes": _spread(np.diff(data.offsets)[readable(data)])
        if isinstance(data, GraphSet)
        else None,
        **_connections(graph),
        "molecules": _molecules(data) if is_molecular(data) else None,
        "matrix": None if is_molecular(data) else _matrix(graph),
        "features": encoder.width,
        "columns": encoder.kinds | dict.fromkeys(excluded, "target"),
        "target": targets and _labels(data, targets),
        "folds": list(data.origin.folds),
        "notes": [*data.origin.notes, *encoder.notes],
        "warnings": found,
    }


def _unread_values(data: Data, encoder: FeatureEncoder) -> list[str]:
    graph, items = graph_of(data), np.arange(len(data))
    encoders = {"node": encoder.nodes, "edge": encoder.edges, "item": encoder.items}
    tables = graph.table, graph.edge_table, item_table(data)
    samples = *allowed_rows(data, items, items[:0]), items
    parts = zip(encoders.items(), tables, samples, sources_of(data), strict=True)
    with warnings.catch_warnings(record=True, action="always") as caught:
        for (what, columns), table, rows, source in parts:
            if columns.width:
                columns.encode(take_rows(table, rows), len(rows), source.among(rows), what)
    return [str(one.message) for one in caught if one.category is UnreadValuesWarning]


def _spread(values: Ints | Floats) -> dict[str, float] | None:
    if not len(values):
        return None
    middles = {"median": float(np.median(values)), "mean": float(values.mean())}
    return {"min": values.min().item(), **middles, "max": values.max().item()}


def _connections(graph: Graph) -> dict[str, Any]:
    """Degrees count distinct other nodes, and components ignore directions."""
    graph = graph if graph.stored is None else graph.stored.bare
    looped, sizes = has_self_loop(graph.links), np.bincount(components_of(graph.links))
    degrees = graph.neighbours[0].degrees - looped
    return {
        "self_loops": int(looped.sum()),
        "isolated": int((degrees == 0).sum()),
        "degrees": _spread(degrees),
        "components": len(sizes),
        "largest_component": int(sizes.max(initial=0)),
    }


def _molecules(data: GraphSet) -> dict[str, int]:
    rows = np.flatnonzero(readable(data))
    scaffolds = np.bincount(scaffold_numbers(data)[rows])
    components = components_of(data.union.links)
    owners = owners_of(data.offsets)[np.unique(components, return_index=True)[1]]
    return {
        "unreadable": len(data) - len(rows),
        "distinct": len(np.unique(first_listings(data)[rows])),
        "in_several_parts": int((np.bincount(owners) > 1).sum()),
        "scaffolds": int(np.count_nonzero(scaffolds)),
        "largest_scaffold": int(scaffolds.max(initial=0)),
    }


def _matrix(graph: Graph) -> dict[str, Any] | None:
    if graph.matrix is None:
        return None
    return {"columns": graph.matrix.shape[1], "sparse": sparse.issparse(graph.matrix)}


def _labels(data: Data, targets: Targets) -> dict[str, Any]:
    labels = label_columns(targets.encode(data.table, data.origin))
    labels[~readable(data)] = np.nan
    is_labelled = np.logical_or.reduce(~np.isnan(labels), axis=1)
    known = [column[~np.isnan(column)] for column in labels.T]
    summary: dict[str, Any] = {
        "columns": list(targets.columns),
        "task": targets.task,
        "description": targets.describe(),
        "labelled": int(is_labelled.sum()),
        "items": len(data),
    }
    if targets.task == "regression":
        summary["ranges"] = dict(zip(targets.names, map(_spread, known), strict=True))
    elif targets.task == "multilabel":
        summary["positives"] = {
            name: int(column.sum()) for name, column in zip(targets.names, known, strict=True)
        }
    else:
        sizes = np.bincount(known[0].astype(np.int64), minlength=len(targets.classes[0])).tolist()
        summary["classes"] = dict(zip(map(str, targets.classes[0]), sizes, strict=True))
    if isinstance(data, Graph):
        ends = labelled_edges(data, is_labelled)
        summary["homophily"] = homophily(labels, ends, amounts=targets.task == "regression")
    return summary
