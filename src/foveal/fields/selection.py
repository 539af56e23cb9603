"""From the slots that a constructor chose to a connected field."""

import torch
from torch import Tensor

from foveal.fields.pools import Pools
from foveal.graph.fields import Fields


def best_slots(energy: Tensor, size: int) -> Tensor:
    """The centre and the `size` other slots of highest energy, or -1 where a pool runs out."""
    values, slots = energy[:, 1:].sort(dim=1, descending=True, stable=True)
    chosen = (slots[:, :size] + 1).masked_fill(values[:, :size] == -torch.inf, -1)
    return torch.cat([chosen.new_zeros(len(energy), 1), chosen], 1)


def connect(pools: Pools, slots: Tensor) -> tuple[Fields, Tensor]:
    """Join the chosen slots to the centre along the pool's paths.

    Gives fields laid out as the pools are, and which of their members are read. The others are
    relays: passed through, and not read.
    """
    parents = pools.parents.long()
    read = torch.zeros_like(parents).scatter_(1, slots.clamp(min=0), 1)
    inside = read
    for _hop in range(int(pools.hops.max())):
        inside = inside.scatter_reduce(1, parents, inside, "amax")
    nodes = pools.nodes.long()
    via = nodes.gather(1, parents).masked_fill((inside == 0) | (pools.hops == 0), -1)
    return Fields(nodes.masked_fill(inside == 0, -1), via), read.bool()
