"""The GCN with Reinforced Adaptive Receptive Fields of Ma et al. (2021)."""

import torch
from torch import Tensor, nn

from foveal.graph.fields import Fields, closed_neighbourhoods, grow
from foveal.nn.constructor import Constructor, GreedyPolicy
from foveal.nn.heads import HEADS
from foveal.nn.inputs import Features
from foveal.nn.sage import SageEvaluator


class GRARF(nn.Module):
    """A constructor grows each node's field for `field_size` steps, and an evaluator reads it.

        out_u = W_o elu(W_e [x_u ‖ mean_{v ∈ field(u)} x_v] + b_e) + b_o

    Shapes: `x` (nodes, in) and `edge_index` (2, edges) give logits (nodes, out). Edges count in
    both directions; `edge_attr` and `batch` are not read. Gradients of the output reach the
    evaluator alone: the constructor learns by Q-learning, in `NodeClassifier(method="grarf")`.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        width: int = 128,
        field_size: int = 8,
        head: str = "printed",
        dropout: float = 0.5,
        input_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        if head not in HEADS:
            raise ValueError(f"head must be one of {', '.join(HEADS)}")
        self.field_size = field_size
        self.constructor = Constructor(in_channels, width, HEADS[head](width))
        self.evaluator = SageEvaluator(in_channels, width, out_channels, dropout, input_dropout)

    def fields(self, x: Features, edge_index: Tensor) -> Fields:
        """Every node's field: `members` and `via`, each (nodes, field_size + 1), padded with -1."""
        policy = GreedyPolicy(self.constructor, x, closed_neighbourhoods(edge_index, len(x)))
        return grow(policy, torch.arange(len(x), device=edge_index.device), self.field_size)

    def forward(
        self,
        x: Features,
        edge_index: Tensor,
        *,
        edge_attr: Tensor | None = None,
        batch: Tensor | None = None,
    ) -> Tensor:
        fields = self.fields(x, edge_index)
        return self.evaluator(x, fields.centres, fields.means(len(x)))
