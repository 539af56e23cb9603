"""PyTorch Geometric's `Data`, and lists, batches and data sets of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from foveal.errors import InputError, listed
from foveal.graph.arrays import Ints, Matrix, offsets_of
from foveal.graph.graph import Graph, numbered_ids
from foveal.graph.graph_set import GraphSet
from foveal.graph.origin import Origin
from foveal.readers.folds import folds_of_masks
from foveal.readers.graph_tables import numbers_within
from foveal.readers.ids import distinct_ids
from foveal.readers.linking import linked
from foveal.readers.matrices import as_matrix
from foveal.readers.opening import parsing
from foveal.readers.tables.table import Table

_NAME = "the PyTorch Geometric data"
_MASKS = ("train_mask", "val_mask", "test_mask")
_READ = {"x", "y", "edge_index", "edge_attr", "edge_weight", "num_nodes", *_MASKS}
_OWN = {"node_id", "graph_id", "directed"}


def is_pyg(data: Any) -> bool:
    """Told by module names, so that other data never waits for torch to be imported."""
    first = data[0] if isinstance(data, list | tuple) and data else data
    return any(kind.__module__.startswith("torch_geometric.") for kind in type(first).__mro__)


def from_pyg(data: Any, directed: bool) -> Graph | GraphSet:
    from torch_geometric.data import Batch, Data, Dataset

    if isinstance(data, Data) and not isinstance(data, Batch):
        return _one(data, directed)
    if isinstance(data, Batch):
        graphs = data.to_data_list()
    else:
        graphs = list(data) if isinstance(data, Dataset | list | tuple) else [data]
    if not graphs or not all(isinstance(graph, Data) for graph in graphs):
        raise InputError(f"{_NAME}: must be Data or several of them; convert with to_homogeneous()")
    # A data set of one graph with a label a node, such as Planetoid, is that graph.
    if isinstance(data, Dataset) and len(graphs) == 1 and _labels_nodes(graphs[0]):
        return _one(graphs[0], directed)
    return _many(graphs, directed)


def _labels_nodes(data: Any) -> bool:
    return data.y is not None and np.shape(data.y)[:1] == (data.num_nodes,) and data.num_nodes > 1


def _one(data: Any, directed: bool) -> Graph:
    graph, _ = _union([data], directed)
    table, origin = pl.DataFrame(), graph.origin
    if data.y is not None:
        y = _array(data.y)
        if y.shape[:1] != (len(graph),):
            raise InputError(
                f"{_NAME}: y has shape {y.shape}, but there are {len(graph):,} nodes; "
                "where y belongs to whole graphs, pass a list of Data"
            )
        table, origin = _labels(y, origin)
    masks = [_array(data[key]).T if key in data else None for key in _MASKS]
    if masks[0] is not None:
        origin = replace(origin, folds=folds_of_masks(_NAME, masks, len(graph)))
    ids = distinct_ids(Table(_NAME, graph.ids.to_frame()), "id")
    return replace(graph, ids=ids, table=table, origin=origin)


def _many(graphs: Sequence[Any], directed: bool) -> GraphSet:
    union, offsets = _union(graphs, directed)
    table, origin = pl.DataFrame(), union.origin
    if (ys := _in_all(graphs, "y")) is not None:
        rows = [_array(y).reshape(1, -1) for y in ys]
        if len({row.size for row in rows}) > 1 or all(map(_labels_nodes, graphs)):
            raise InputError(
                f"{_NAME}: y must have one row a graph, of shape (1, targets); "
                "to predict for nodes, join the graphs in one Data"
            )
        table, origin = _labels(np.vstack(rows), origin)
    ids = numbered_ids(len(graphs))
    if (given := _in_all(graphs, "graph_id")) is not None:
        ids = pl.Series("id", [str(_array(value).ravel()[0]) for value in given])
    return GraphSet(ids, union, offsets, table, origin)


def _union(graphs: Sequence[Any], directed: bool) -> tuple[Graph, Ints]:
    sizes = np.array([graph.num_nodes or 0 for graph in graphs])
    if not sizes.all():
        raise InputError(f"{_NAME}: graph {sizes.argmin()} has no nodes; give it x or num_nodes")
    offsets = offsets_of(sizes)
    edges = [_edges(graph, number) + offsets[number] for number, graph in enumerate(graphs)]
    columns = []
    for key, name in (("edge_weight", "weight"), ("edge_attr", "edge_attr")):
        if (values := _in_all(graphs, key)) is not None:
            arrays = [_array(value) for value in values]
            if any(a.shape[:1] != e.shape[1:] for a, e in zip(arrays, edges, strict=True)):
                raise InputError(f"{_NAME}: {key} must have a row for each column of edge_index")
            with parsing(_NAME, f"graphs with the same kind of {key}"):
                columns += _columns(name, np.concatenate([a for a in arrays if len(a)] or arrays))
    ids = numbers_within(offsets)
    if (given := _in_all(graphs, "node_id")) is not None:
        if [len(values) for values in given] != sizes.tolist():
            raise InputError(f"{_NAME}: node_id must hold one id a node")
        ids = pl.Series("id", [str(value) for values in given for value in _array(values)])

    unread = sorted(set(graphs[0].keys()) - _READ - _OWN)
    notes = (f"Only x holds node features; {listed(unread)} were not read.",) if unread else ()
    graph = linked(
        ids,
        *np.hstack(edges),
        directed=directed or bool(getattr(graphs[0], "directed", False)),
        origin=Origin(name=_NAME, notes=notes),
        edge_table=pl.DataFrame(columns),
        matrix=_features(graphs),
    )
    return graph, offsets


def _in_all(graphs: Sequence[Any], key: str) -> list[Any] | None:
    present = [key in graph for graph in graphs]
    if any(present) and not all(present):
        raise InputError(f"{_NAME}: graph {present.index(False)} has no {key}, but others have")
    return [graph[key] for graph in graphs] if present[0] else None


def _array(values: Any) -> Any:
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        # NumPy has no bfloat16.
        values = values.float() if values.is_floating_point() and values.itemsize < 4 else values
    return np.asarray(values)


def _edges(graph: Any, number: int) -> Ints:
    if graph.edge_index is None:
        if "adj_t" in graph or "adj" in graph:
            raise InputError(f"{_NAME}: give the edges as edge_index; leave out ToSparseTensor")
        return np.zeros((2, 0), np.int64)
    edges = _array(graph.edge_index)
    if not edges.size:
        return np.zeros((2, 0), np.int64)
    well_formed = edges.ndim == 2 and len(edges) == 2 and edges.dtype.kind in "iu"
    if not well_formed or edges.min() < 0 or edges.max() >= graph.num_nodes:
        raise InputError(
            f"{_NAME}: edge_index of graph {number} must have shape (2, edges) "
            f"and hold node numbers from 0 to {graph.num_nodes - 1}"
        )
    return edges.astype(np.int64)


def _features(graphs: Sequence[Any]) -> Matrix | None:
    import torch

    if (tensors := _in_all(graphs, "x")) is None:
        return None
    parts = []
    for x, graph in zip(tensors, graphs, strict=True):
        if len(x) != graph.num_nodes:
            raise InputError(f"{_NAME}: x has {len(x):,} rows for {graph.num_nodes:,} nodes")
        if getattr(x, "layout", torch.strided) == torch.strided:
            parts.append(_array(x).reshape(len(x), -1))
        else:
            x = x.to_sparse_coo().coalesce()
            entries = _array(x.values()), tuple(_array(x.indices()))
            parts.append(sparse.csr_array(entries, shape=tuple(x.shape)))
    with parsing(_NAME, "graphs with x of one width"):
        joined = sparse.vstack(parts) if sparse.issparse(parts[0]) else np.vstack(parts)
    return as_matrix(joined, f"{_NAME}'s x") if joined.shape[1] else None


def _columns(name: str, values: Any) -> list[pl.Series]:
    values = values.reshape(len(values), int(np.prod(values.shape[1:])))
    names = [name] if values.shape[1] == 1 else [f"{name}_{n}" for n in range(values.shape[1])]
    return [pl.Series(n, c, nan_to_null=True) for n, c in zip(names, values.T, strict=True)]


def _labels(y: Any, origin: Origin) -> tuple[pl.DataFrame, Origin]:
    table = pl.DataFrame(_columns("y", y))
    # Beside classes that count from 0, -1 is the usual mark of no label.
    if y.dtype.kind == "i" and y.min() == -1 and (y == 0).any():
        table = table.select(pl.all().replace(-1, None))
        origin = replace(origin, notes=(*origin.notes, "A y of -1 is read as no label."))
    return table, replace(origin, targets=tuple(table.columns))
