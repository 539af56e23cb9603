"""What was read and how it would be used, as plain JSON values."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from foveal.chemistry.identity import first_listings
from foveal.chemistry.scaffolds import scaffold_numbers
from foveal.features.checks import find_warnings, label_columns
from foveal.features.encoder import FeatureEncoder
from foveal.features.structure import undirected_edges
from foveal.features.targets import Targets
from foveal.features.values import UnreadValuesWarning
from foveal.graph.arrays import Floats, Ints, owners_of
from foveal.graph.data import Data, graph_of, is_molecular, readable
from foveal.graph.graph import Graph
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
    ends = undirected_edges(graph)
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
        **_connections(graph, ends),
        "molecules": _molecules(data)
        if isinstance(data, GraphSet) and is_molecular(data)
        else None,
        "matrix": None if is_molecular(data) else _matrix(graph),
        "features": encoder.width,
        "columns": encoder.kinds | dict.fromkeys(excluded, "target"),
        "target": targets and _labels(data, targets, ends),
        "folds": list(data.origin.folds),
        "notes": [*data.origin.notes, *encoder.notes],
        "warnings": found,
    }


def _unread_values(data: Data, encoder: FeatureEncoder) -> list[str]:
    with warnings.catch_warnings(record=True, action="always") as caught:
        encoder.encode_columns(data)
    return [str(one.message) for one in caught if one.category is UnreadValuesWarning]


def _spread(values: Ints | Floats) -> dict[str, float] | None:
    if not len(values):
        return None
    middles = {"median": float(np.median(values)), "mean": float(values.mean())}
    return {"min": values.min().item(), **middles, "max": values.max().item()}


def _connections(graph: Graph, ends: tuple[Ints, Ints]) -> dict[str, Any]:
    """Degrees count distinct other nodes, and components ignore directions."""
    degrees = np.bincount(np.concatenate(ends), minlength=len(graph))
    count, components = connected_components(graph.links.to_scipy(), directed=False)
    return {
        "self_loops": int((graph.links.rows == graph.links.indices).sum()),
        "isolated": int((degrees == 0).sum()),
        "degrees": _spread(degrees),
        "components": int(count),
        "largest_component": int(np.bincount(components).max(initial=0)),
    }


def _molecules(data: GraphSet) -> dict[str, int]:
    rows = np.flatnonzero(readable(data))
    scaffolds = np.bincount(scaffold_numbers(data)[rows])
    components = connected_components(data.union.links.to_scipy(), directed=False)[1]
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


def _labels(data: Data, targets: Targets, ends: tuple[Ints, Ints]) -> dict[str, Any]:
    labels = label_columns(targets.encode(data.table, data.origin))
    labels[~readable(data)] = np.nan
    known = [column[~np.isnan(column)] for column in labels.T]
    summary: dict[str, Any] = {
        "columns": list(targets.columns),
        "task": targets.task,
        "description": targets.describe(),
        "labelled": int((~np.isnan(labels)).any(axis=1).sum()),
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
        summary["homophily"] = homophily(labels, ends, amounts=targets.task == "regression")
    return summary


def homophily(labels: Floats, ends: tuple[Ints, Ints], *, amounts: bool) -> dict[str, float] | None:
    """Over the edges with both ends labelled, averaged over the targets.

    `edge` is the share that join the same class. `adjusted` is 0 for labels placed at random and
    1 where neighbours always agree (Newman's assortativity; for amounts, the correlation).
    """
    shares, adjusted = [], []
    for column in np.ascontiguousarray(labels.T):
        first, second = column[ends[0]], column[ends[1]]
        known = ~(np.isnan(first) | np.isnan(second))
        first, second = first[known], second[known]
        both = np.concatenate([first, second])
        if not len(both) or both.min() == both.max():
            continue
        if amounts:
            adjusted.append(np.mean((first - both.mean()) * (second - both.mean())) / both.var())
        else:
            by_chance = ((np.bincount(both.astype(np.int64)) / len(both)) ** 2).sum()
            shares.append(np.mean(first == second))
            adjusted.append((shares[-1] - by_chance) / (1 - by_chance))
    if not adjusted:
        return None
    edge = {} if amounts else {"edge": float(np.mean(shares))}
    return edge | {"adjusted": float(np.mean(adjusted))}
