"""A many-layered evaluator: the recurrent cell on each field's induced subgraph."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from foveal.fields.pools import Pools
from foveal.fields.selection import connect
from foveal.nn.additive import Reading
from foveal.nn.recurrent import Recurrent


class InducedEvaluator(nn.Module):
    """`Recurrent` at the centre, over `[traits ‖ opinion ‖ label ‖ 1]` of the nodes read.

    A relay carries messages, and its own input is zero. Shapes: (fields, out).
    """

    def __init__(self, traits: int, out_channels: int, depth: int) -> None:
        super().__init__()
        self.network = Recurrent(traits + 2 * out_channels + 1, out_channels, width=32, depth=depth)

    def forward(
        self,
        reading: Reading,
        pools: Pools,
        slots: Tensor,
        has_edge: Callable[[Tensor, Tensor], Tensor],
    ) -> Tensor:
        """`reading` is that of the `slots` of `pools`."""
        members = connect(pools, slots)[0].members
        inside = members >= 0
        numbers = inside.flatten().cumsum(0).view(inside.shape) - 1
        said = [reading.traits, reading.opinions, reading.labels, reading.present[..., None]]
        x = reading.traits.new_zeros(int(inside.sum()), sum(part.shape[2] for part in said))
        read = numbers.gather(1, slots.clamp(min=0))[reading.present]
        x[read] = torch.cat(said, 2)[reading.present]
        rows, left, right = (inside[:, :, None] & inside[:, None]).nonzero(as_tuple=True)
        joined = has_edge(members[rows, left], members[rows, right])
        edge_index = torch.stack([numbers[rows, left], numbers[rows, right]])[:, joined]
        return self.network(x, edge_index)[numbers[:, 0]]
