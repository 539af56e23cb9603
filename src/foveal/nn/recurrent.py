"""DRGNN's shared cell, made residual, giving a result for each node."""

from collections.abc import Sequence
from typing import TypeAlias

import torch
from torch import Tensor, nn

from foveal.kernels.neighbours import with_neighbours
from foveal.kernels.sparse import SparseRows
from foveal.nn.inputs import Dropout, Edges, FeatureLinear, Features, incoming

_EDGE_WIDTH = 16

Layers: TypeAlias = Sequence[Sequence[SparseRows]]
"""For each step and direction, the means of the nodes whose states can still reach the centres."""


class Recurrent(nn.Module):
    """One residual cell applied `depth` times, so that depth costs no weights.

        h⁰_v   = W_x x_v + W_c [log-degree ‖ mean_u φ(e_uv) ‖ context_v]
        z      = LayerNorm(hⁱ)
        hⁱ⁺¹_v = hⁱ_v + W₂ gelu(W₁ [z_v ‖ mean_{u → v} g(e_uv) z_u])
        out    = W_o LayerNorm(h^depth)

    `φ` and the scalar gate `g` are learned from edge features. With `directed`, the terms over
    `u → v` are joined by the same over `v → u`, with weights of their own.

    Shapes: `x` (nodes, in), `edge_index` (2, edges), `edge_attr` (edges, edge_channels) and
    `context` (nodes, context_channels) give (nodes, out). `batch` is not read.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        width: int = 64,
        depth: int = 4,
        dropout: float = 0.2,
        input_dropout: float = 0.0,
        edge_channels: int = 0,
        context_channels: int = 0,
        directed: bool = False,
    ) -> None:
        super().__init__()
        self.depth, self.directions = depth, 1 + directed
        self.embed = FeatureLinear(in_channels, width, input_dropout)
        around = self.directions * (1 + _EDGE_WIDTH * bool(edge_channels))
        self.embed_context = nn.Linear(around + context_channels, width, bias=False)
        self.edges = EdgeEncoder(edge_channels) if edge_channels else None
        self.norm = nn.LayerNorm(width)
        self.cell = nn.Sequential(
            nn.Linear((1 + self.directions) * width, width),
            nn.GELU(),
            Dropout(dropout),
            nn.Linear(width, width),
        )
        self.dropout = Dropout(dropout)
        self.output = nn.Sequential(
            nn.LayerNorm(width), Dropout(dropout), nn.Linear(width, out_channels)
        )

    def forward(
        self,
        x: Features,
        edge_index: Edges,
        *,
        edge_attr: Tensor | None = None,
        batch: Tensor | None = None,
        context: Tensor | None = None,
    ) -> Tensor:
        return self.output(self.states(x, edge_index, edge_attr, context))

    def states(
        self, x: Features, edge_index: Edges, edge_attr: Tensor | None, context: Tensor | None
    ) -> Tensor:
        """`h^depth`: (nodes, width)."""
        means, around = self.surroundings(edge_index, len(x), edge_attr)
        states = self.first_states(x, around if context is None else [context, *around])
        for _step in range(self.depth):
            normal = self.norm(states)
            read = with_neighbours(normal, means[0])
            if len(means) > 1:
                read = torch.cat([read, means[1] @ normal], 1)
            states = states + self.cell(read)
        return states

    def first_states(self, x: Features, around: list[Tensor]) -> Tensor:
        """`h⁰`, from any context and then what `surroundings` gives."""
        return self.dropout(self.embed(x)) + self.embed_context(torch.cat(around, 1))

    def inwards(
        self, states: Tensor, layers: Layers, outside: Sequence[Tensor] = ()
    ) -> tuple[Tensor, list[Tensor]]:
        """The centres' `h^depth`, from `h⁰` of shape (nodes, ..., width); and what each step sent.

        The nodes come nearest first. `outside` is added to each step's means.
        """
        sent = []
        for step, means in enumerate(layers):
            normal, rows = self.norm(states), len(means[0])
            heard = hear(means, normal)
            read = torch.cat([normal[:rows], heard + outside[step] if outside else heard], -1)
            states = states[:rows] + self.cell(read)
            sent.append(normal)
        return states, sent

    def surroundings(
        self, edge_index: Edges, nodes: int, edge_attr: Tensor | None
    ) -> tuple[list[SparseRows], list[Tensor]]:
        """For each direction: the gated mean; and the log-degrees, then any edges' summary."""
        means, around = [], []
        for links, attributes in self._directions(edge_index, nodes, edge_attr):
            mean, summary = self.gated(links.averaging(), attributes)
            means.append(mean)
            around += [log_degrees(links.sizes).to(self.norm.weight.dtype), *summary]
        return means, around

    def gated(self, mean: SparseRows, attributes: Tensor | None) -> tuple[SparseRows, list[Tensor]]:
        """The mean with its edges' gates, and their summary if they have features."""
        if self.edges is None:
            return mean, []
        if attributes is None:
            raise ValueError("edge_attr is needed, as edge_channels was given")
        mean, summary = self.edges(mean, attributes)
        return mean, [summary]

    def _directions(
        self, edges: Edges, nodes: int, edge_attr: Tensor | None
    ) -> list[tuple[SparseRows, Tensor | None]]:
        links, attributes = incoming(edges, nodes, edge_attr)
        if self.directions == 1:
            return [(links, attributes)]
        return [(links, attributes), incoming(links.edge_index.flip(0), nodes, attributes)]


def log_degrees(degrees: Tensor) -> Tensor:
    return degrees.log1p()[:, None] - 1.5


def hear(means: Sequence[SparseRows], normal: Tensor) -> Tensor:
    """Each direction's means of (nodes, ..., width), side by side."""
    each = [(mean @ normal.flatten(1)).unflatten(1, normal.shape[1:]) for mean in means]
    return torch.cat(each, -1) if len(each) > 1 else each[0]


class EdgeEncoder(nn.Module):
    """`φ = gelu(W e)` and the gate `g = 1 + w · φ`, from (entries, edge_channels)."""

    def __init__(self, edge_channels: int) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(edge_channels, _EDGE_WIDTH), nn.GELU())
        self.gate = nn.Linear(_EDGE_WIDTH, 1)

    def forward(self, mean: SparseRows, attributes: Tensor) -> tuple[SparseRows, Tensor]:
        """The gated matrix, and each node's mean `φ`."""
        embedded = self.embed(attributes)
        entries = torch.arange(len(embedded), dtype=torch.int32, device=embedded.device)
        summary = SparseRows(mean.indptr, entries, mean.values, len(entries)) @ embedded
        return mean.with_values(mean.values * (1 + self.gate(embedded)[:, 0])), summary
