"""The Deep Recurrent Graph Neural Network of Pasa, Navarin and Sperduti (2020)."""

import torch
from torch import Tensor, nn

from foveal.kernels.step import finish_step
from foveal.nn.graph_conv import GraphConv
from foveal.nn.inputs import Edges, Features, incoming
from foveal.nn.readout import DenseReadout, graphs_of

ACTIVATIONS = {"linear": nn.Identity, "leaky_relu": nn.LeakyReLU}


class DRGNN(nn.Module):
    """One graph convolution applied again and again, with every step pooled.

        h⁰ = LayerNorm(F(first(x)))
        hⁱ = LayerNorm(F(cell(hⁱ⁻¹)))                 for i = 1 … depth − 1
        sⁱ = [mean hⁱ ‖ max hⁱ ‖ sum hⁱ]              over each graph's nodes
        out = readout([s⁰ ‖ … ‖ s^(depth − 1) ‖ graph_attr])

    Shapes: `x` (nodes, in), `edge_index` (2, edges), `batch` (nodes,) and `graph_attr`
    (graphs, graph_channels) give logits (graphs, out). `edge_attr` is not read.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        width: int = 100,
        depth: int = 6,
        activation: str = "linear",
        dropout: float = 0.5,
        graph_channels: int = 0,
    ) -> None:
        super().__init__()
        if activation not in ACTIVATIONS:
            raise ValueError(f"activation must be one of {', '.join(ACTIVATIONS)}")
        if depth < 1:
            raise ValueError("depth must be at least 1")
        self.depth = depth
        self.first = GraphConv(in_channels, width)
        self.cell = GraphConv(width, width)
        self.activation = ACTIVATIONS[activation]()
        self.norm = nn.LayerNorm(width)
        pooled = 3 * depth * width + graph_channels
        self.readout = DenseReadout(pooled, width, out_channels, dropout)

    def forward(
        self,
        x: Features,
        edge_index: Edges,
        *,
        edge_attr: Tensor | None = None,
        batch: Tensor | None = None,
        batch_size: int | None = None,
        graph_attr: Tensor | None = None,
    ) -> Tensor:
        links, _ = incoming(edge_index, len(x))
        raw, pooled = self.first(x, links), []
        batch, graphs = graphs_of(raw, batch, batch_size)
        for step in range(self.depth):
            summary, spread = finish_step(self.activation(raw), self.norm, links, batch, graphs)
            pooled.append(summary)
            if step + 1 < self.depth:
                raw = self.cell.combine(spread)
        return self.readout(torch.cat(pooled if graph_attr is None else [*pooled, graph_attr], 1))
