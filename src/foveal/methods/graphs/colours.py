"""Weisfeiler-Leman colours as 64-bit hashes, so that they are the same in any set of graphs."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from foveal.graph.adjacency import Adjacency
from foveal.graph.arrays import Bools, Ints, Matrix

_FEW_VALUES = 12


def mixed(values: Ints) -> Ints:
    """SplitMix64's finaliser (Steele et al. 2014)."""
    values = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ (values >> np.uint64(shift))) * np.uint64(factor)
    return values ^ (values >> np.uint64(31))


def discrete_columns(matrix: Matrix) -> Bools:
    """The columns with so few values that they can serve as labels."""
    columns = sparse.csc_array(matrix)
    values = (columns.data[start:stop] for start, stop in pairwise(columns.indptr))
    return np.array([len(np.unique(column)) <= _FEW_VALUES for column in values], bool)


def labels_of(matrix: Matrix, discrete: Bools) -> Ints:
    """A hash of each row's discrete columns."""
    rows = sparse.csr_array(matrix)
    # Half precision, so that the last digit of a scaled value does not make a new label.
    bits = rows.data.astype(np.float16).view(np.uint16)
    cells = mixed(rows.indices.astype(np.int64) * 2**16 + bits)
    return _run_sums(cells * (discrete[rows.indices] & (rows.data != 0)), rows.indptr)


def refined(labels: Ints, links: Adjacency, edge_labels: Ints, rounds: int) -> Ints:
    """Each node's colour after 0 to `rounds` rounds: (rounds + 1, nodes)."""
    colours = [mixed(labels)]
    for _round in range(rounds):
        heard = mixed(mixed(colours[-1])[links.indices] + edge_labels)
        colours.append(mixed(colours[-1] + _run_sums(heard, links.indptr)))
    return np.stack(colours)


def numbered(colours: Ints, owners: Ints) -> tuple[Ints, Ints]:
    """Keys that tell a graph's first node of a colour from its second, and so on; and for each
    node, a number that it shares with just those of its graph and colour.

    Two graphs then share as many keys as an optimal assignment matches nodes (Kriege et al. 2016).
    """
    groups = mixed(mixed(colours) + owners.astype(np.uint64))
    order = np.argsort(groups, kind="stable")
    firsts, ranks = np.searchsorted(groups[order], groups), np.argsort(order)
    return mixed(colours + (ranks - firsts).astype(np.uint64)).view(np.int64), firsts


def _run_sums(values: Ints, offsets: Ints) -> Ints:
    totals = np.zeros(len(values) + 1, np.uint64)
    np.cumsum(values, out=totals[1:])
    return np.diff(totals[offsets])
