"""Generated graphs of kinds that the published sets, nearly all bags of words, do not cover."""

import numpy as np
import polars as pl

import foveal


def idle_columns(rng, count=4000):
    """Four classes; 4 of 40 numeric columns carry signal, and half of the links are random."""
    kinds = rng.integers(4, size=count)
    x = rng.normal(size=(count, 40))
    x[:, :4] += 1.5 * np.eye(4)[kinds]
    pairs = rng.integers(count, size=(10 * count, 2))
    alike = kinds[pairs[:, 0]] == kinds[pairs[:, 1]]
    return _graph(kinds, x, pairs[alike | (rng.random(len(pairs)) < 1 / 3)])


def paired_classes(rng, count=4000):
    """Six classes, and nodes in twos: class `k` is linked to class `5 - k`."""
    first = rng.integers(6, size=count // 2)
    kinds = np.column_stack([first, 5 - first]).ravel()
    x = rng.normal(size=(count, 6)) + np.eye(6)[kinds]
    return _graph(kinds, x, np.arange(count).reshape(-1, 2))


def _graph(kinds, x, pairs):
    nodes = pl.DataFrame({"id": range(len(kinds)), "label": kinds})
    edges = pl.DataFrame(pairs, ["source", "target"])
    return foveal.read(nodes, edges=edges, features=x.astype(np.float32), target="label")


GENERATED = {"idle columns": idle_columns, "paired classes": paired_classes}
