"""The graph convolution of Morris et al. (2019)."""

import torch
from torch import Tensor, nn

from foveal.kernels.neighbours import with_neighbours
from foveal.kernels.sparse import SparseRows
from foveal.nn.inputs import Features, initial_bound


class GraphConv(nn.Module):
    """`h'_v = W₁ h_v + W₂ Σ_{u → v} h_u + b`: (nodes, in) to (nodes, out).

    `weight` is `[W₁ W₂]`, so that one product serves both terms.
    """

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__()
        bound = initial_bound(in_channels)
        self.weight = nn.Parameter(
            torch.empty(out_channels, 2 * in_channels).uniform_(-bound, bound)
        )
        self.bias = nn.Parameter(torch.empty(out_channels).uniform_(-bound, bound))

    def forward(self, x: Features, links: SparseRows) -> Tensor:
        if isinstance(x, SparseRows):
            own, others = self.weight.T.chunk(2)
            return x @ own + links @ (x @ others) + self.bias
        return self.combine(with_neighbours(x, links))

    def combine(self, spread: Tensor) -> Tensor:
        """From each node's state beside its neighbours' sum: (nodes, 2 × in)."""
        return nn.functional.linear(spread, self.weight, self.bias)
