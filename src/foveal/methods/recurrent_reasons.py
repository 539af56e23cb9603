"""Integrated gradients for `Recurrent`, on one node's neighbourhood."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from foveal.graph.arrays import Ints, Matrix
from foveal.kernels.sparse import SparseRows
from foveal.methods.columns import column_parts
from foveal.methods.gradients import mean_gradients
from foveal.methods.neighbourhoods import among, ball
from foveal.methods.reasons import OTHER_NODES, Reasons
from foveal.methods.whole_graph import Part
from foveal.nn.recurrent import Recurrent

MOST_FOLLOWED = 256
"""In a larger neighbourhood, all that the remaining nodes send in is one input."""

_Layers = Sequence[Sequence[SparseRows]]
"""For each step and direction, the means of the nodes whose states can still reach the centre."""


class RecurrentReasons:
    """The baseline keeps the edges and degrees, and blanks the nodes' columns and labels."""

    @torch.no_grad()
    def __init__(self, network: Recurrent, part: Part, x: Matrix) -> None:
        self.network, self.part, self.x = network, part, x
        self.means, around = network.surroundings(part.links, len(part.nodes), part.edge_attr)
        self.around, self.embedded = torch.cat(around, 1), network.embed(part.x)
        self.degrees = torch.cat([one * (one.shape[1] == 1) for one in around], 1)

    @torch.no_grad()
    def of(self, place: int, context: Tensor, direction: Tensor) -> Reasons:
        """`context` has a row for each node of the part."""
        network = self.network
        nodes, sizes = ball(self.means, place, network.depth)
        said = torch.cat([context[nodes], self.around[nodes]], 1)
        unsaid = torch.cat([torch.zeros_like(context[nodes]), self.degrees[nodes]], 1)
        full = self.embedded[nodes] + network.embed_context(said)
        blank = network.embed.bias + network.embed_context(unsaid)
        layers = _layers(self.means, nodes, sizes)
        inputs, baselines = [full], [blank]
        if len(nodes) > MOST_FOLLOWED:
            kept = _most_visited(layers, MOST_FOLLOWED)
            inputs, baselines = (
                [states[kept], *self._from_outside(states, layers, kept)]
                for states in (full, blank)
            )
            nodes = nodes[kept]
            layers = _layers(self.means, nodes, np.searchsorted(kept, sizes))

        def score(*steps: Tensor) -> Tensor:
            states, *outside = (one.transpose(0, 1) for one in steps)
            return self._run(states, layers, outside)[0] @ direction

        base, gradients = mean_gradients(score, inputs, baselines, stacked=True)
        moves = zip(inputs, baselines, gradients, strict=True)
        own, *rest = (((end - start) * gradient).sum(1) for end, start, gradient in moves)
        other = {OTHER_NODES: float(torch.cat(rest).sum())} if rest else {}
        nodes = self.part.nodes[nodes]
        columns = column_parts(self.x, nodes, network.embed, gradients[0])
        return Reasons(base, nodes, own.numpy(), other, columns=columns, exact=False)

    def _run(
        self, states: Tensor, layers: _Layers, outside: Sequence[Tensor] = ()
    ) -> tuple[Tensor, list[Tensor]]:
        """`Recurrent` at the centre, from (nodes, copies, width); and what each step sent."""
        sent = []
        for step, means in enumerate(layers):
            normal, rows = self.network.norm(states), len(means[0])
            heard = _heard(means, normal)
            read = torch.cat([normal[:rows], heard + outside[step] if outside else heard], 2)
            states = states[:rows] + self.network.cell(read)
            sent.append(normal)
        return self.network.output(states[0]), sent

    def _from_outside(self, states: Tensor, layers: _Layers, kept: Ints) -> list[Tensor]:
        """For each step, the part of the kept nodes' means that comes from other nodes."""
        is_outside = torch.ones(len(states), 1, 1).index_fill(0, torch.from_numpy(kept), 0)
        sent = self._run(states[:, None], layers)[1]
        return [
            _heard(means, normal * is_outside[: len(normal)])[kept[kept < len(means[0])], 0]
            for means, normal in zip(layers, sent, strict=True)
        ]


def _heard(means: Sequence[SparseRows], normal: Tensor) -> Tensor:
    return torch.cat([(one @ normal.flatten(1)).unflatten(1, normal.shape[1:]) for one in means], 2)


def _layers(means: Sequence[SparseRows], nodes: Ints, sizes: Ints) -> _Layers:
    """The nodes come nearest first, so each step's matrix is a corner of the first step's."""
    widest = [among(mean, nodes[: sizes[-2]], nodes) for mean in means]

    def corner(mean: SparseRows, rows: int, width: int) -> SparseRows:
        indptr, end = mean.indptr[: rows + 1], int(mean.indptr[rows])
        return SparseRows(indptr, mean.indices[:end], mean.values[:end], width)

    shapes = zip(sizes[-2::-1].tolist(), sizes[:0:-1].tolist(), strict=True)
    return [[corner(mean, *shape) for mean in widest] for shape in shapes]


def _most_visited(layers: _Layers, count: int) -> Ints:
    """The nodes where a lazy walk from the centre is likeliest to end, and the centre, in order."""
    chances = torch.ones(1)
    for means in reversed(layers):
        moved = torch.nn.functional.pad(chances, (0, means[0].width - len(chances)))
        for mean in means:
            moved.index_add_(0, mean.indices.long(), mean.values.abs() * chances[mean.rows])
        chances = moved / moved.sum()
    chances[0] = torch.inf
    return np.sort(np.argsort(-chances.numpy(), kind="stable")[:count])
