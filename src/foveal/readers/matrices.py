"""Ready-made node features: JSON lists of active feature ids, `.npy` and sparse `.npz`."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from foveal.errors import InputError, counted, listed
from foveal.graph.arrays import Matrix
from foveal.graph.graph import Graph
from foveal.readers import limits
from foveal.readers.lookup import positions
from foveal.readers.opening import check_archive, ending, existing, parsing, read_json


def _read_dense(path: Path) -> Matrix:
    limits.check_memory(str(path), path.stat().st_size)
    return as_matrix(load_array(path), str(path))


def with_features(
    graph: Graph, source: Any, read_dense: Callable[[Path], Matrix] = _read_dense
) -> Graph:
    """The graph with the features in a file, an array or a dictionary as its matrix."""
    name, path = "features", None
    if isinstance(source, str | os.PathLike):
        name, path = os.fspath(source), existing(os.fspath(source))
    if graph.matrix is not None:
        raise InputError(f"{graph.origin.name}: has features of its own; leave out --features")
    if path and ending(path) == ".npy":
        matrix = read_dense(path)
    elif isinstance(source := _load(path) if path else source, Mapping):
        return _with_active_ids(graph, source, name)
    else:
        matrix = as_matrix(source, name)
    if matrix.shape[0] != len(graph):
        raise InputError(
            f"{name}: has {matrix.shape[0]:,} rows, but {graph.origin.name} has {len(graph):,} "
            "nodes; give one row a node, in the nodes' order"
        )
    numbers = graph.ids.cast(pl.Int64, strict=False)
    if not numbers.is_sorted() and (numbers.sort() == np.arange(len(graph))).fill_null(False).all():
        raise InputError(
            f"{name}: its rows could follow the ids or the rows of {graph.origin.name}, which "
            "holds the ids from 0 in another order; sort both by id"
        )
    return replace(graph, matrix=matrix)


def _load(path: Path) -> Any:
    if ending(path) == ".json":
        features = read_json(path)
        if not isinstance(features, dict):
            raise InputError(f'{path}: must map each node id to a list, as in {{"a": [0, 7]}}')
        return features
    if ending(path) == ".npz":
        return load_sparse(path)
    raise InputError(f"{path}: --features takes .json, .npy or .npz; put columns in the node table")


def load_array(path: Path) -> Any:
    with parsing(path, "a NumPy array of numbers"), path.open("rb") as file:
        return np.lib.format.read_array(file, allow_pickle=False)


def load_sparse(path: Path) -> Any:
    with parsing(path, "a matrix from scipy.sparse.save_npz"), path.open("rb") as file:
        check_archive(path)
        matrix = sparse.load_npz(file)
        limits.check(str(path), "rows", matrix.shape[0], limits.DECLARED_NODES)
        # SciPy's compiled loops trust the indices.
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
        return matrix


def as_matrix(values: Any, name: str, first_row: int = 0) -> Matrix:
    """A float32 matrix of finite numbers. A sparse one stays sparse."""
    with parsing(name, "a matrix of numbers"), np.errstate(over="ignore"):
        if not sparse.issparse(values):
            values = np.asarray(values)
            values = values[:, None] if values.ndim == 1 else values
        if values.ndim != 2 or values.dtype.kind not in "biuf":
            raise InputError(
                f"{name}: must be a matrix of numbers with a row a node, "
                f"not {values.dtype} of shape {values.shape}"
            )
        limits.check(name, "features", values.shape[1], limits.FEATURES)
        if sparse.issparse(values):
            matrix = sparse.csr_array(values, dtype=np.float32, copy=True)
            matrix.sum_duplicates()
            entries = np.flatnonzero(~np.isfinite(matrix.data))
            wrong = np.searchsorted(matrix.indptr, entries, side="right") - 1
        else:
            matrix = np.ascontiguousarray(values, np.float32)
            wrong = np.flatnonzero(~np.isfinite(matrix).all(axis=1))
    if len(wrong):
        raise InputError(
            f"{name}, row {first_row + wrong[0]}: holds NaN or a number too large for float32; "
            "fill it, or give these features as columns of the node table, which may have gaps"
        )
    return matrix


def compact(matrix: Matrix) -> Matrix:
    """A wide, mostly zero matrix in sparse form."""
    if not isinstance(matrix, np.ndarray) or matrix.shape[1] < 32:
        return matrix
    return sparse.csr_array(matrix) if 4 * np.count_nonzero(matrix) < matrix.size else matrix


def _with_active_ids(graph: Graph, features: Mapping[Any, Any], name: str) -> Graph:
    for key, active in features.items():
        if not isinstance(active, list) or not all(
            type(number) is int and 0 <= number < limits.FEATURES for number in active
        ):
            raise InputError(
                f"{name}: the entry for {listed([key])} must be a list of feature ids, whole "
                f"numbers from 0 to {limits.FEATURES - 1:,}; save other features as .npy"
            )
    with parsing(name, "lists of feature ids"):
        keys = pl.Series([str(key).strip() for key in features], dtype=pl.String)
    if not graph.ids.is_unique().all():
        raise InputError(
            f"{name}: node ids repeat between graphs; give the features as .npy or .npz"
        )
    nodes = positions(keys, graph.ids)
    found = len(np.unique(nodes[nodes >= 0]))
    if not found:
        raise InputError(
            f"{name}: none of its keys ({listed(keys)}) is an id in {graph.origin.name}; "
            "name the id column with --id"
        )
    rows = np.repeat(nodes, [len(active) for active in features.values()])
    columns = np.fromiter(chain.from_iterable(features.values()), np.int32, len(rows))
    shape = len(graph), int(columns.max(initial=0)) + 1
    rows, columns = rows[rows >= 0], columns[rows >= 0]
    matrix = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)
    matrix.data[:] = 1

    notes = list(graph.origin.notes)
    if found < len(graph):
        absent = counted(len(graph) - found, "node has", "nodes have")
        notes.append(f"{name}: {absent} no entry, so no active features.")
    if unused := int((nodes < 0).sum()):
        skipped = counted(unused, "entry whose key is not an id", "entries whose keys are not ids")
        notes.append(f"{name}: skipped {skipped} of nodes.")
    return replace(graph, matrix=matrix, origin=replace(graph.origin, notes=tuple(notes)))
