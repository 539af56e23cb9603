"""Small generated data with known structure, for tests."""

import numpy as np
import polars as pl

import foveal


def community_tables(count=240, seed=0, prefix="n"):
    """Three classes that link mostly within themselves. A node's own columns say little."""
    rng = np.random.default_rng(seed)
    kinds = rng.integers(3, size=count)
    signal = np.eye(3)[kinds] + rng.normal(size=(count, 3))
    ids = np.array([f"{prefix}{number}" for number in range(count)])
    pairs = rng.integers(count, size=(count * 10, 2))
    pairs = pairs[(kinds[pairs[:, 0]] == kinds[pairs[:, 1]]) | (rng.random(len(pairs)) < 0.04)]
    nodes = pl.DataFrame(
        {"id": ids, "a": signal[:, 0], "b": signal[:, 1], "c": signal[:, 2]}
    ).with_columns(label=pl.Series(np.array(["red", "green", "blue"])[kinds]))
    return nodes, pl.DataFrame({"source": ids[pairs[:, 0]], "target": ids[pairs[:, 1]]})


def community_graph(count=240, seed=0):
    nodes, edges = community_tables(count, seed)
    return foveal.read(nodes, edges=edges, target="label")


def cycles_and_paths(count=60, seed=0):
    """Graphs whose class is their shape, as three tables."""
    rng = np.random.default_rng(seed)
    graphs, nodes, edges = [], [], []
    for number in range(count):
        size, closed = int(rng.integers(3, 8)), number % 2
        graphs.append((f"g{number}", "cycle" if closed else "path"))
        nodes += [(f"g{number}", str(n), "ab"[rng.integers(2)]) for n in range(size)]
        edges += [(f"g{number}", str(n), str((n + 1) % size)) for n in range(size - 1 + closed)]
    return (
        pl.DataFrame(graphs, ["graph", "shape"], orient="row"),
        pl.DataFrame(nodes, ["graph", "id", "atom"], orient="row"),
        pl.DataFrame(edges, ["graph", "source", "target"], orient="row"),
    )


def shape_graphs(count=60, seed=0):
    graphs, nodes, edges = cycles_and_paths(count, seed)
    return foveal.read(graphs, nodes=nodes, edges=edges, target="shape")


def marked_trees(count=800, seed=0, branches=3, leaves=3):
    """Each centre's label is written on one marked node, two hops away, and nowhere else.

    There are many classes, as a few could be signalled by a field's mere shape.
    Gives the graph, the centres and their marked nodes.
    """
    rng = np.random.default_rng(seed)
    size = 1 + branches + branches * leaves
    centres = np.arange(count) * size
    marked = centres + 1 + branches + rng.integers(branches * leaves, size=count)
    classes = rng.integers(12, size=count)
    x = np.zeros((count * size, 14), np.float32)
    x[centres, 12] = x[marked, 13] = x[marked, classes] = 1
    children = np.arange(1, size)
    parents = np.where(children <= branches, 0, 1 + (children - 1 - branches) // leaves)
    edges = pl.DataFrame(
        {
            "source": (centres[:, None] + parents).ravel(),
            "target": (centres[:, None] + children).ravel(),
        }
    )
    labels = pl.Series([None] * len(x), dtype=pl.Int64).scatter(centres, classes)
    nodes = pl.DataFrame({"id": np.arange(len(x)), "label": labels})
    graph = foveal.read(nodes, edges=edges, features=x, target="label")
    return graph, centres, marked
