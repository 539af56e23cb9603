"""Signatures that are equal for items that a model cannot tell apart."""

import numpy as np
import polars as pl
from scipy import sparse

from foveal.chemistry.identity import first_listings
from foveal.features.encoder import FeatureEncoder
from foveal.features.table import TableEncoder
from foveal.features.values import column_of
from foveal.graph.arrays import Bools, Floats, Ints, Matrix, owners_of
from foveal.graph.data import Data, is_molecular
from foveal.graph.graph import Graph
from foveal.graph.graph_set import GraphSet
from foveal.graph.hashing import Hashes, mixed, sums, widened
from foveal.graph.origin import Origin

_ROUNDS = 5
# More nodes than this with the same values are a type of node, not copies of one.
_MOST_COPIES = 5
# Rough information, in nats, in a word and in a measured fraction.
_WORD_SURPRISE = 2.0
_FRACTION_SURPRISE = 4.0


def find_copies(
    data: Data, encoder: FeatureEncoder, signatures: Hashes, originals: Ints, suspects: Ints
) -> Ints:
    """For each suspect, another item among `originals` that it duplicates, or -1."""
    _, groups, sizes = np.unique(signatures, return_inverse=True, return_counts=True)
    first = np.full(len(sizes), len(data))
    np.minimum.at(first, groups[originals], originals)
    twins = first[groups[suspects]]
    copied = (twins < len(data)) & (twins != suspects)
    if isinstance(data, Graph) and copied.any():
        copied &= (sizes[groups[suspects]] <= _MOST_COPIES) & (3 * len(sizes) >= len(data))
        pairs = len(originals) * len(suspects)
        copied[copied] = _are_unlikely(data, encoder, suspects[copied], pairs)
    return np.where(copied, twins, -1)


def signatures_of(data: Data, encoder: FeatureEncoder) -> Hashes:
    if isinstance(data, Graph):
        return _node_hashes(data, encoder)
    own = _row_hashes(data.table, encoder.items, len(data))
    if is_molecular(data):
        return mixed(own) + first_listings(data).astype(np.uint64)
    if isinstance(data, GraphSet):
        return mixed(own) + _graph_hashes(data, encoder)
    ends = (data.ends if data.graph.directed else np.sort(data.ends, axis=1)).astype(np.uint64)
    return mixed(mixed(own + ends[:, 0]) + ends[:, 1])


def _used(table: pl.DataFrame, encoder: TableEncoder) -> list[pl.Series]:
    return [column_of(table, name, Origin()) for name in encoder.columns]


def _row_hashes(table: pl.DataFrame, encoder: TableEncoder, count: int) -> Hashes:
    hashes = np.zeros(count, np.uint64)
    for column in _used(table, encoder) if count else []:
        hashes = mixed(hashes) + column.hash().to_numpy()
    return hashes


def _node_hashes(graph: Graph, encoder: FeatureEncoder) -> Hashes:
    hashes = _row_hashes(graph.table, encoder.nodes, len(graph))
    if graph.matrix is None:
        return hashes
    matrix = graph.matrix
    odd = mixed(np.arange(matrix.shape[1], dtype=np.uint64)) | np.uint64(1)
    if isinstance(matrix, np.ndarray):
        bits = np.ascontiguousarray(matrix, np.float32).view(np.uint32)
        return mixed(hashes) + np.einsum("ij,j->i", bits, odd, dtype=np.uint64)
    entries = matrix.data.astype(np.float32).view(np.uint32) * odd[matrix.indices]
    return mixed(hashes) + sums(owners_of(matrix.indptr), entries, len(graph))


def _graph_hashes(graphs: GraphSet, encoder: FeatureEncoder) -> Hashes:
    """Weisfeiler–Lehman hashes, which do not depend on the order of nodes."""
    union = graphs.union
    adjacency, edge_rows = union.incoming
    on_edges = _row_hashes(union.edge_table, encoder.edges, union.num_edges)[edge_rows]
    colours, receivers = _node_hashes(union, encoder), adjacency.rows
    for _ in range(_ROUNDS):
        colours = widened(colours, adjacency.indices, receivers, on_edges)
    return sums(owners_of(graphs.offsets), mixed(colours), len(graphs))


def _are_unlikely(graph: Graph, encoder: FeatureEncoder, nodes: Ints, pairs: int) -> Bools:
    """Whether these nodes' values are too particular for any of the pairs to share by chance."""
    surprise = np.zeros(len(nodes))
    kinds = [column.kind for column in encoder.nodes.columns.values()]
    for kind, column in zip(kinds, _used(graph.table, encoder.nodes), strict=True):
        _, which, counts = np.unique(column.hash(), return_inverse=True, return_counts=True)
        surprise -= np.log(counts[which[nodes]] / len(graph))
        if kind == "text":
            words = column[nodes].cast(pl.String).str.count_matches(r"\S+").fill_null(0)
            surprise += _WORD_SURPRISE * words.to_numpy()
    if graph.matrix is not None:
        surprise += _matrix_surprise(graph.matrix, nodes)
    return surprise > np.log(10 * pairs)


def _matrix_surprise(matrix: Matrix, nodes: Ints) -> Floats:
    shares = (matrix != 0).sum(axis=0) / matrix.shape[0]
    rows = sparse.csr_array(matrix[nodes])
    entries = -np.log(np.maximum(shares[rows.indices], 1 / matrix.shape[0]))
    entries += _FRACTION_SURPRISE * (np.isfinite(rows.data) & (rows.data != rows.data.round()))
    return np.bincount(owners_of(rows.indptr), entries, len(nodes)).astype(np.float64)
