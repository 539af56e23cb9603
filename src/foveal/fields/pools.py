"""Each centre's pool: the candidates from which its field is chosen."""

from typing import NamedTuple, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from foveal.graph.adjacency import Adjacency
from foveal.graph.arrays import Floats, Ints, Matrix
from foveal.kernels.pagerank import rank_nearby
from foveal.kernels.pair_dots import pair_dots


class Pools(NamedTuple):
    """Tensors of shape (centres, slots). Slot 0 is the centre, and `nodes` is -1 in empty slots."""

    nodes: Tensor
    parents: Tensor
    """The slot through which each node is joined to the centre."""
    hops: Tensor
    ranks: Tensor
    degrees: Tensor
    likeness: Tensor
    """The cosine between each node's features and the centre's."""

    def rows(self, rows: Ints) -> Self:
        return type(self)(*(column[rows] for column in self))

    def slots(self, slots: Tensor) -> Self:
        """The given slots of each row; -1 leaves one empty. `parents` still names the old slots."""
        nodes, *rest = (column.gather(1, slots.clamp(min=0)) for column in self)
        return type(self)(nodes.masked_fill(slots < 0, -1), *rest)


class Surroundings:
    """A graph made ready for drawing pools from."""

    def __init__(self, adjacency: Adjacency, x: Matrix, rarity: Floats) -> None:
        self.adjacency, self.degrees = adjacency, adjacency.degrees.astype(np.float32)
        self.unit = unit_rows(x, rarity)

    def pools(self, centres: Ints, size: int, hidden: Ints | None = None) -> Pools:
        """The edge between `centres[i]` and `hidden[i]` is treated as absent."""
        adjacency = self.adjacency
        if hidden is not None:
            hidden = np.where(adjacency.holds(centres, hidden), hidden, -1)
        ranked = rank_nearby(adjacency.indptr, adjacency.indices, centres, size, hidden=hidden)
        degrees = self.degrees[ranked.nodes]
        if hidden is not None:
            degrees -= (hidden >= 0)[:, None] & (
                (ranked.hops == 0) | (ranked.nodes == hidden[:, None])
            )
        columns = (*ranked, degrees, pair_dots(self.unit, ranked.nodes))
        return Pools(*map(torch.from_numpy, columns))


def rarity_of(x: Matrix) -> Tensor:
    """A weight for each column: its inverse document frequency if `x` is sparse, else one."""
    if isinstance(x, np.ndarray):
        return torch.ones(x.shape[1])
    counts = np.bincount(x.indices, minlength=x.shape[1])
    return torch.from_numpy(np.log((x.shape[0] + 2) / (counts + 1))).float()


def unit_rows(x: Matrix, rarity: Floats) -> Matrix:
    weighted = x * rarity
    lengths = np.sqrt((weighted * weighted).sum(axis=1))
    unit = weighted * (1 / np.maximum(lengths, 1e-12))[:, None]
    return sparse.csr_array(unit) if sparse.issparse(x) else unit
