"""Graphs as PyTorch Geometric's `Data`, which `foveal.read` takes back."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import polars as pl
import torch
from torch_geometric.data import Data

from foveal.graph.arrays import Floats, Ints, as_dense
from foveal.graph.graph import Graph
from foveal.graph.graph_set import GraphSet


def graph_to_data(graph: Graph) -> Data:
    """`x` holds the matrix, then the numeric and the one-hot categorical columns; never text."""
    origin = graph.origin
    x = _features(graph, {*origin.targets, *origin.ignore})
    edge_index, edge_attr = _edges(graph, origin.ignore)
    data = _data(graph.ids.to_list(), x, edge_index, edge_attr, graph.directed)
    if origin.targets:
        data.y = _labels(graph.table, origin.targets).squeeze(1)
    for part, name in enumerate(("train_mask", "val_mask", "test_mask") if origin.folds else ()):
        mask = np.zeros((len(graph), len(origin.folds)), bool)
        for fold, split in enumerate(origin.folds.values()):
            mask[split[part], fold] = True
        data[name] = torch.from_numpy(mask).squeeze(1)
    return data


def set_to_data(graphs: GraphSet) -> list[Data]:
    """Each graph as by `graph_to_data`, with the same columns in all and its own row of `y`."""
    union, origin = graphs.union, graphs.origin
    x = _features(union, origin.ignore)
    edge_index, edge_attr = _edges(union, origin.ignore)
    y = _labels(graphs.table, origin.targets) if origin.targets else None
    ids, node_bounds = union.ids.to_list(), graphs.offsets.tolist()
    edge_bounds = np.searchsorted(edge_index[0], graphs.offsets)
    parts = []
    for number, graph_id in enumerate(graphs.ids):
        nodes = slice(*node_bounds[number : number + 2])
        edges = slice(*edge_bounds[number : number + 2])
        data = _data(
            ids[nodes],
            None if x is None else x[nodes],
            edge_index[:, edges] - nodes.start,
            None if edge_attr is None else edge_attr[edges],
            union.directed,
        )
        data.graph_id = graph_id
        if y is not None:
            data.y = y[number : number + 1].squeeze(1).clone()
        parts.append(data)
    return parts


def _data(
    ids: list[str], x: Floats | None, edge_index: Ints, edge_attr: Floats | None, directed: bool
) -> Data:
    data = Data(edge_index=torch.tensor(edge_index), num_nodes=len(ids), node_id=ids)
    if x is not None:
        data.x = torch.tensor(x)
    if edge_attr is not None:
        data.edge_attr = torch.tensor(edge_attr)
    if directed:
        data.directed = True
    return data


def _edges(graph: Graph, left_out: Collection[str]) -> tuple[Ints, Floats | None]:
    """Sorted by source. An undirected edge is listed in both directions."""
    links, rows = (graph.links, slice(None)) if graph.directed else graph.neighbours
    blocks = list(_blocks(graph.edge_table, left_out))
    edge_index = np.stack([links.rows, links.indices]).astype(np.int64)
    return edge_index, np.hstack(blocks)[rows] if blocks else None


def _features(graph: Graph, left_out: Collection[str]) -> Floats | None:
    blocks = list(_blocks(graph.table, left_out))
    if graph.matrix is not None:
        blocks.insert(0, as_dense(graph.matrix))
    return np.hstack(blocks) if blocks else None


def _blocks(table: pl.DataFrame, left_out: Collection[str]) -> Iterator[Floats]:
    for column in table:
        if column.name in left_out:
            continue
        if (numbers := _numbers(column)) is not None:
            yield numbers.cast(pl.Float32).to_numpy()[:, None]
        elif column.dtype in (pl.Categorical, pl.Enum):
            classes = _classes(column)
            yield (classes[:, None] == np.arange(classes.max(initial=0) + 1)).astype(np.float32)


def _numbers(column: pl.Series) -> pl.Series | None:
    """The column as numbers, if all its values are."""
    if column.dtype.is_numeric():
        return column
    if column.dtype == pl.Boolean:
        return column.cast(pl.Int64)
    for kind in (pl.Int64, pl.Float64) if column.dtype == pl.String else ():
        numbers = column.cast(kind, strict=False)
        if numbers.null_count() == column.null_count():
            return numbers
    return None


def _classes(column: pl.Series) -> Ints:
    """Each value's rank among the distinct values, from 0; -1 for a gap."""
    text = column.cast(pl.String)
    numbers = _numbers(text)
    ranks = (text if numbers is None else numbers).rank("dense").cast(pl.Int64)
    return ranks.fill_null(0).to_numpy() - 1


def _labels(table: pl.DataFrame, targets: Sequence[str]) -> torch.Tensor:
    """Of shape (items, targets). No label is -1 among classes and NaN among measurements."""
    columns = []
    for name in targets:
        numbers = _numbers(table[name])
        if numbers is None:
            columns.append(_classes(table[name]))
        elif numbers.dtype.is_integer() and not (numbers < 0).any():
            columns.append(numbers.cast(pl.Int64).fill_null(-1).to_numpy())
        else:
            columns.append(numbers.cast(pl.Float32).to_numpy())
    if all(column.dtype.kind == "i" for column in columns):
        return torch.tensor(np.column_stack(columns))
    gapped = [np.where(c < 0, np.nan, c) if c.dtype.kind == "i" else c for c in columns]
    return torch.tensor(np.column_stack(gapped), dtype=torch.float32)
