"""The protein interaction graphs of Hamilton et al. (2017), side by side in one graph."""

import json
from pathlib import Path

import numpy as np
import polars as pl

from foveal.errors import InputError
from foveal.graph.graph import Graph, numbered_ids
from foveal.graph.origin import Origin, Split
from foveal.readers.linking import linked
from foveal.readers.matrices import as_matrix, load_array
from foveal.readers.opening import existing, parsing, read_bytes

PARTS = ("train", "valid", "test")
PUBLISHED_NODES = 56_944


def read_ppi(folder: Path, directed: bool) -> Graph:
    features, labels, edges, rows = [], [], [], []
    size = 0
    for part in PARTS:
        features.append(load_array(existing(folder / f"{part}_feats.npy")))
        labels.append(load_array(existing(folder / f"{part}_labels.npy")))
        path = existing(folder / f"{part}_graph.json")
        with parsing(path, "a node-link graph"):
            count = len(features[-1])
            links = json.loads(read_bytes(path))["links"]
            ends = np.array([(link["source"], link["target"]) for link in links], np.int64)
            if ends.min() < 0 or ends.max() >= count or len(labels[-1]) != count:
                raise InputError(f"{path}: does not fit the arrays beside it; copy the set again")
        edges.append(ends + size)
        rows.append(np.arange(size, size + count))
        size += count

    with parsing(folder, "PPI"):
        marks, matrix = np.vstack(labels).astype(np.int8), np.vstack(features)
    table = pl.DataFrame({f"label_{number}": column for number, column in enumerate(marks.T)})
    notes = []
    if size != PUBLISHED_NODES:
        notes.append(
            f"This copy of PPI has {size:,} nodes and the published one {PUBLISHED_NODES:,}, "
            "so scores on it are not comparable with published ones."
        )
    origin = Origin(
        targets=tuple(table.columns), folds={"public": Split(*rows)}, notes=tuple(notes)
    )
    return linked(
        numbered_ids(size),
        *np.vstack(edges).T,
        directed=directed,
        origin=origin,
        table=table,
        matrix=as_matrix(matrix, str(folder)),
    )
