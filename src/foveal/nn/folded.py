"""Several small networks run as one, for cross-fitting."""

from typing import cast

import torch
from torch import Tensor, nn

from foveal.nn.inputs import Dropout, FeatureLinear, Features


class FoldedMLP(nn.Module):
    """`out_f = W₂ᶠ relu(W₁ᶠ x + b₁ᶠ) + b₂ᶠ` for each fold: (rows, in) to (rows, folds, out)."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        folds: int,
        width: int,
        dropout: float,
        input_dropout: float,
    ) -> None:
        super().__init__()
        self.hidden = nn.Sequential(
            FeatureLinear(in_channels, folds * width, input_dropout), nn.ReLU(), Dropout(dropout)
        )
        bound = width**-0.5
        self.weight = nn.Parameter(torch.empty(folds, width, out_channels).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(folds, out_channels))

    @property
    def first(self) -> FeatureLinear:
        return cast(FeatureLinear, self.hidden[0])

    def forward(self, x: Features) -> Tensor:
        hidden = self.hidden(x).unflatten(1, self.weight.shape[:2])
        return torch.einsum("rfw,fwo->rfo", hidden, self.weight) + self.bias
