"""Data as a model is given it: encoded, with its nodes in the order of their ids.

In that order a tie broken by position is broken by id, so the order of a file's rows is of no
consequence.
"""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from foveal.features.encoder import FeatureEncoder
from foveal.graph.arrays import Ints, positions_of
from foveal.graph.data import Data, graph_of, smiles_of
from foveal.graph.graph import Graph
from foveal.graph.graph_set import GraphSet
from foveal.graph.origin import Split
from foveal.graph.pair_set import PairSet
from foveal.training.problem import Inputs


@dataclass(frozen=True)
class Arranged:
    inputs: Inputs
    order: Ints
    """For each of the model's items, its row in the user's data."""

    def positions(self, rows: Ints) -> Ints:
        """The model's numbers for the user's rows."""
        return positions_of(self.order, len(self.order))[rows]

    def split(self, split: Split) -> Split:
        return Split(*(np.sort(self.positions(rows)) for rows in split))


def item_order(data: Data) -> Ints:
    """Rows in the order of their ids; shorter ids first, so that numbers keep their own order."""
    if isinstance(data, PairSet) and data.origin.items:
        listed = _by_id(data.ids[: data.origin.items])
        return np.concatenate([listed, listed + len(listed)])  # Then their sampled twins.
    return np.arange(len(data)) if isinstance(data, GraphSet) else _by_id(data.ids)


def arrange(data: Data, encoder: FeatureEncoder) -> Arranged:
    encoded, graph, order = encoder.encode(data), graph_of(data), item_order(data)
    x, edge_attr, item_x = encoded.x, encoded.edge_attr, encoded.item_x
    bare = Graph(graph.ids, graph.links, graph.directed)
    if isinstance(data, GraphSet):
        inputs = Inputs(bare, x, edge_attr, item_x, offsets=data.offsets, smiles=smiles_of(data))
        return Arranged(inputs, order)
    nodes = order if isinstance(data, Graph) else _by_id(graph.ids)
    if (np.diff(nodes) < 0).any():
        numbers = pl.DataFrame({"row": np.arange(graph.num_edges)})
        moved = Graph(graph.ids, graph.links, graph.directed, edge_table=numbers).subgraph(nodes)
        bare, x = Graph(moved.ids, moved.links, moved.directed), x[nodes]
        edge_attr = None if edge_attr is None else edge_attr[moved.edge_table["row"].to_numpy()]
    if isinstance(data, PairSet):
        ends = positions_of(nodes, len(nodes))[data.ends[order]]
        item_x = None if item_x is None else item_x[order]
        if encoder.is_structural:
            # Features made from the edges would give away the very edge that is asked about.
            x = np.zeros(x.shape, np.float32)
        return Arranged(Inputs(bare, x, None, item_x, ends=ends), order)
    return Arranged(Inputs(bare, x, edge_attr), order)


def fingerprint(data: Data, arranged: Arranged) -> str:
    """A digest of the ids, edges and features. Labels and sampled pairs are no part of it."""
    inputs, own = arranged.inputs, slice(data.origin.items if isinstance(data, PairSet) else None)
    digest = hashlib.sha256(data.ids[arranged.order[own]].str.join("\0").item().encode())
    links = inputs.graph.links
    parts: list[Any] = [links.indptr, links.indices, inputs.offsets, inputs.edge_attr]
    parts += [part[own] for part in (inputs.ends, inputs.item_x) if part is not None]
    x = inputs.x
    parts += [x] if isinstance(x, np.ndarray) else [x.indptr, x.indices, x.data]
    for part in parts:
        if part is not None:
            # Half precision, so that the last digit of a logarithm does not make data new.
            with np.errstate(over="ignore"):
                digest.update(part.astype("<f2" if part.dtype.kind == "f" else "<i8").tobytes())
    return digest.hexdigest()


def _by_id(ids: pl.Series) -> Ints:
    keys = pl.DataFrame({"length": ids.str.len_bytes(), "id": ids})
    return keys.select(pl.arg_sort_by("length", "id")).to_series().to_numpy().astype(np.int64)
