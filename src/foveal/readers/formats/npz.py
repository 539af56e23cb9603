"""NumPy archives: a sparse adjacency matrix, or `edges` with features, labels and masks."""

from pathlib import Path

import numpy as np
import polars as pl

from foveal.errors import InputError, listed
from foveal.graph.graph import Graph, numbered_ids
from foveal.graph.origin import Origin
from foveal.readers import limits
from foveal.readers.folds import folds_of_masks
from foveal.readers.formats.adjacency_matrix import from_adjacency
from foveal.readers.linking import linked
from foveal.readers.matrices import as_matrix, compact, load_sparse
from foveal.readers.opening import check_archive, parsing
from foveal.readers.tables.table import categories

_MASKS = ("train_masks", "val_masks", "test_masks")


def read_npz(path: Path, directed: bool) -> Graph:
    name = str(path)
    with parsing(path, "a NumPy archive of numbers"), path.open("rb") as file:
        check_archive(path)
        archive = np.load(file, allow_pickle=False)
        if "format" in archive:
            return from_adjacency(load_sparse(path), name, directed)
        if "edges" not in archive:
            raise InputError(
                f"{path}: holds {listed(archive)} but no array called edges; "
                "add one, with two node numbers a row"
            )
        wanted = ("edges", "node_features", "node_labels", *_MASKS)
        arrays = {key: np.asarray(archive[key]) for key in wanted if key in archive}

    edges, labels = arrays["edges"], arrays.get("node_labels")
    if edges.ndim != 2 or edges.shape[1] != 2 or edges.dtype.kind not in "iu":
        raise InputError(f"{path}: edges must hold two whole numbers a row, not {edges.shape}")
    if labels is not None and (labels.ndim != 1 or labels.dtype.kind not in "biufU"):
        raise InputError(f"{path}: node_labels must hold one number or name a node")
    matrix = None
    if "node_features" in arrays:
        matrix = compact(as_matrix(arrays["node_features"], f"{path}, node_features"))
    sizes = {array.shape[0] for array in (matrix, labels) if array is not None}
    if len(sizes) > 1:
        raise InputError(f"{path}: node_features and node_labels must have a row for each node")
    size = sizes.pop() if sizes else int(edges.max(initial=0)) + 1
    limits.check(name, "nodes", size, limits.DECLARED_NODES)
    if not size or (edges < 0).any() or (edges >= size).any():
        raise InputError(f"{path}: edges must number the {size:,} nodes from 0")

    table = pl.DataFrame()
    if labels is not None:
        measured = labels.dtype.kind == "f"
        table = pl.DataFrame(
            pl.Series("label", labels, nan_to_null=True)
            if measured
            else categories("label", labels)
        )
    masks = [arrays.get(key) for key in _MASKS]
    folds = {} if masks[0] is None else folds_of_masks(name, masks, size)
    origin = Origin(name=name, targets=tuple(table.columns), folds=folds)
    sources, targets = edges.astype(np.int64).T
    ids = numbered_ids(size)
    return linked(
        ids, sources, targets, directed=directed, origin=origin, table=table, matrix=matrix
    )
