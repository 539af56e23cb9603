"""Small graphs for the tests of features."""

import json

import numpy as np
import polars as pl
from scipy import sparse

from foveal.features.encoder import FeatureEncoder
from foveal.graph.adjacency import Adjacency
from foveal.graph.graph import Graph, numbered_ids
from foveal.graph.graph_set import GraphSet
from foveal.graph.origin import Origin


def graph_of(
    columns=None, *, size=None, edges=(), on_edges=None, matrix=None, directed=False, **origin
):
    table = pl.DataFrame(columns)
    size = size or len(table) or matrix.shape[0]
    none = np.zeros(0, np.int64)
    bare = Graph(
        numbered_ids(size),
        Adjacency.from_pairs(none, none, size)[0],
        directed,
        table,
        matrix=matrix,
        origin=Origin(name="nodes.csv", **origin),
    )
    sources, targets = np.array(edges, np.int64).reshape(-1, 2).T
    return bare.with_edges(sources, targets, pl.DataFrame(on_edges))


def set_of(union, sizes, columns=None):
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    return GraphSet(numbered_ids(len(sizes)), union, offsets, pl.DataFrame(columns), union.origin)


def fitted(data, rows=None, exclude=()):
    """An encoder that has been through strict JSON, as a saved model's has."""
    rows = np.arange(len(data)) if rows is None else np.asarray(rows)
    state = FeatureEncoder.fit(data, rows, exclude=exclude).to_json()
    return FeatureEncoder.from_json(json.loads(json.dumps(state, allow_nan=False)))


def dense(encoder, data):
    x = encoder.encode(data).x
    return x.toarray() if sparse.issparse(x) else x


def mixed_table(size=60, seed=0):
    random = np.random.default_rng(seed)
    words = ["late", "parcel", "refund", "card", "lost", "thanks", "again", "broken"]
    return pl.DataFrame(
        {
            "amount": pl.Series(random.lognormal(3, 2, size).round(2)).scatter([3, 7], None),
            "active": random.random(size) < 0.5,
            "plan": random.choice(["free", "pro", "team"], size),
            "joined": np.datetime64("2023-01-01") + random.integers(0, 700, size),
            "note": [" ".join(random.choice(words, 6)) for _ in range(size)],
            "tags": [random.choice(list("abcde"), 1 + i % 3, False).tolist() for i in range(size)],
            "place": random.normal(size=(size, 2)).round(3).tolist(),
            "token": [f"u{number:x}" for number in random.permutation(10 * size)[:size]],
            "site": ["main"] * size,
        }
    )
