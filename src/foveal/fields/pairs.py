"""The fields of a pair's two ends, built as if no edge joined them, and how they meet."""

from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from foveal.fields.pools import Pools, Surroundings
from foveal.fields.selection import best_slots
from foveal.graph.arrays import Ints, Matrix

TRAITS = 13
TRAIT_GROUPS = {
    "the ends' degrees": [0, 1, 8],
    "shared neighbours and paths": [2, 3, 4, 5, 6, 7],
    "likeness of features": [9, 10, 11, 12],
}
"""The names under which explanations show the traits."""


class Meeting(NamedTuple):
    """Dimension 1 is the end: the pair as seen from its first node, and from its second."""

    nodes: Tensor
    """(pairs, 2, slots), -1 in empty slots."""
    shares: Tensor
    """(pairs, 2, slots): each field's PageRank, scaled to add up to one."""
    traits: Tensor
    """(pairs, 2, traits)."""


def meet(around: Surroundings, ends: Ints, pool_size: int, field_size: int) -> Meeting:
    """Overlaps come from the pools' structure; features are read in the fields alone."""
    centres, others = ends.ravel(), ends[:, ::-1].ravel()
    pools = around.pools(centres, pool_size, hidden=others)
    present = pools.nodes >= 0
    fields = pools.slots(best_slots(pools.ranks.masked_fill(~present, -torch.inf), field_size))
    ranks = fields.ranks * (fields.nodes >= 0)
    shares = ranks / ranks.sum(1, keepdim=True)
    twins = np.arange(len(centres)) ^ 1

    def overlap(left: Matrix, right: Matrix) -> Tensor:
        return torch.from_numpy((left * right[twins]).sum(axis=1))

    def spread(over: Pools, values: Tensor) -> sparse.csr_array:
        rows, slots = (over.nodes >= 0).numpy().nonzero()
        entries = (values.float().numpy()[rows, slots], (rows, over.nodes.numpy()[rows, slots]))
        return sparse.csr_array(entries, shape=(len(centres), around.adjacency.size))

    reach, near = spread(pools, pools.ranks), spread(pools, pools.hops == 1)
    damped = spread(pools, pools.ranks / pools.degrees.clamp(min=1))
    own, read = around.unit[centres], spread(fields, shares) @ around.unit
    lengths = torch.from_numpy(np.sqrt((read * read).sum(axis=1))).clamp(min=1e-9)
    is_other = present & (pools.nodes == torch.from_numpy(others)[:, None])
    traits = [
        pools.degrees[:, 0].log1p() - 1,
        pools.degrees[:, 0] == 0,
        is_other.any(1),
        _log_scale((pools.ranks * is_other).sum(1)),
        _log_scale(overlap(reach, reach)),
        _log_scale(overlap(damped, reach)),
        _log_scale(overlap(near, reach)),
        overlap(near, near).log1p(),
        pools.ranks[:, 0],
        5 * overlap(own, own),
        5 * overlap(own, read) / lengths[twins],
        5 * overlap(read, read) / (lengths * lengths[twins]),
        lengths,
    ]
    stacked = torch.stack([trait.float() for trait in traits], 1)
    return Meeting(*(part.unflatten(0, (-1, 2)) for part in (fields.nodes, shares, stacked)))


def _log_scale(chances: Tensor) -> Tensor:
    return (chances * 1e4).log1p() / 3
