"""Integrated gradients for `Recurrent`, on one node's neighbourhood."""

from collections.abc import Sequence
from typing import NamedTuple, Self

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
from foveal.nn.inputs import as_features
from foveal.nn.recurrent import Recurrent

MOST_FOLLOWED = 256
"""In a larger neighbourhood, all that the remaining nodes send in is one input."""

_Layers = Sequence[Sequence[SparseRows]]
"""For each step and direction, the means of the nodes whose states can still reach the centre."""


class PartLinks(NamedTuple):
    """What the network takes from a part's edges."""

    nodes: Ints
    means: list[SparseRows]
    around: Tensor
    degrees: Tensor
    """`around`, with the edges' columns blank."""

    @classmethod
    @torch.no_grad()
    def of(cls, network: Recurrent, part: Part) -> Self:
        means, around = network.surroundings(part.links, len(part.nodes), part.edge_attr)
        degrees = [one * (one.shape[1] == 1) for one in around]
        return cls(part.nodes, means, torch.cat(around, 1), torch.cat(degrees, 1))


class Neighbourhood:
    """One node's scores and reasons, from the nodes that can reach it.

    The baseline keeps the edges and degrees, and blanks the nodes' columns and labels.
    """

    @torch.no_grad()
    def __init__(
        self, network: Recurrent, links: PartLinks, x: Matrix, context: Tensor, place: int
    ) -> None:
        """`context` has a row for each node of the part."""
        self.network, self.links, self.x = network, links, x
        places, self.sizes = ball(links.means, place, network.depth)
        self.places, self.layers = places, _layers(links.means, places, self.sizes)
        said = torch.cat([context[places], links.around[places]], 1)
        unsaid = torch.cat([torch.zeros_like(context[places]), links.degrees[places]], 1)
        embedded = network.embed(as_features(x[links.nodes[places]]))
        self.full = embedded + network.embed_context(said)
        self.blank = network.embed.bias + network.embed_context(unsaid)
        scores, self.sent = self._run(self.full[:, None], self.layers)
        self.scores = scores[0]

    @torch.no_grad()
    def reasons(self, direction: Tensor) -> Reasons:
        places, layers, inputs, baselines = self.places, self.layers, [self.full], [self.blank]
        if len(places) > MOST_FOLLOWED:
            kept = _most_visited(layers, MOST_FOLLOWED)
            blank_sent = self._run(self.blank[:, None], layers)[1]
            inputs = [self.full[kept], *_from_outside(self.sent, layers, kept)]
            baselines = [self.blank[kept], *_from_outside(blank_sent, layers, kept)]
            places = places[kept]
            layers = _layers(self.links.means, places, np.searchsorted(kept, self.sizes))

        def score(*steps: Tensor) -> Tensor:
            states, *outside = (one.transpose(0, 1) for one in steps)
            return self._run(states, layers, outside)[0] @ direction

        base, gradients = mean_gradients(score, inputs, baselines, stacked=True)
        moves = zip(inputs, baselines, gradients, strict=True)
        own, *rest = (((end - start) * gradient).sum(1) for end, start, gradient in moves)
        other = {OTHER_NODES: float(torch.cat(rest).sum())} if rest else {}
        nodes = self.links.nodes[places]
        columns = column_parts(self.x, nodes, self.network.embed, gradients[0])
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


def _from_outside(sent: Sequence[Tensor], layers: _Layers, kept: Ints) -> list[Tensor]:
    """For each step, the part of the kept nodes' means that comes from other nodes."""
    is_outside = torch.ones(len(sent[0]), 1, 1).index_fill(0, torch.from_numpy(kept), 0)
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
