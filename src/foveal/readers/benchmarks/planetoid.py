"""Cora, CiteSeer and PubMed as Yang et al. (2016) published them: pickles."""

import pickle
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from foveal.graph.graph import Graph, numbered_ids
from foveal.graph.origin import Origin, Split
from foveal.readers.benchmarks.download import verified
from foveal.readers.linking import linked
from foveal.readers.matrices import as_matrix
from foveal.readers.opening import existing, read_bytes
from foveal.readers.tables.table import categories

_PUBLIC_VALIDATION_SIZE = 500


def read_planetoid(folder: Path, name: str, directed: bool) -> Graph:
    def content(part: str) -> bytes:
        path = existing(folder / f"ind.{name}.{part}")
        return verified(read_bytes(path), path.name, str(path))

    def unpickled(part: str) -> Any:
        with warnings.catch_warnings():
            # The pickles name SciPy and NumPy modules by their old paths.
            warnings.simplefilter("ignore")
            return pickle.loads(content(part), encoding="latin1")

    test = np.array(content("test.index").split(), np.int64)
    features = sparse.vstack([unpickled("allx"), unpickled("tx")]).tocoo()
    classes = np.vstack([unpickled("ally"), unpickled("ty")]).argmax(axis=1)
    # The test rows come last, out of order; CiteSeer has nodes with no row at all.
    nodes = np.concatenate([np.arange(len(classes) - len(test)), test])
    size = int(nodes.max()) + 1
    shape = size, features.shape[1]
    matrix = sparse.coo_array((features.data, (nodes[features.row], features.col)), shape=shape)
    labels = pl.repeat(None, size, dtype=pl.Int64, eager=True).scatter(nodes, classes)

    pairs = np.array([(u, v) for u, ends in unpickled("graph").items() for v in ends])
    loops = pairs[:, 0] == pairs[:, 1]
    notes = [f"Dropped {len(set(pairs[loops, 0]))} self-loops, as is usual for this set."]
    trained = len(unpickled("y"))
    validation = np.arange(trained, trained + _PUBLIC_VALIDATION_SIZE)
    folds = {"public": Split(np.arange(trained), validation, np.sort(test))}
    return linked(
        numbered_ids(size),
        *pairs[~loops].T,
        directed=directed,
        origin=Origin(targets=("label",), folds=folds, notes=tuple(notes) if loops.any() else ()),
        table=categories("label", labels).to_frame(),
        matrix=as_matrix(matrix, name),
    )
