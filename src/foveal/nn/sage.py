"""The GraphSAGE layer that GRARF uses in both of its halves."""

from torch import Tensor, nn

from foveal.kernels.sparse import SparseRows
from foveal.nn.inputs import Dropout, FeatureLinear, Features


class SageLayer(nn.Module):
    """`h_u = elu(W [x_u ‖ mean_{v ∈ S(u)} x_v] + b)`, for any sets `S(u)`.

    Shapes: `x` (nodes, in), `centres` (rows,) and `means` (rows, nodes) give (rows, out).
    """

    def __init__(self, in_channels: int, out_channels: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.own = FeatureLinear(in_channels, out_channels, dropout)
        self.others = FeatureLinear(in_channels, out_channels, dropout, bias=False)

    def forward(self, x: Features, centres: Tensor, means: SparseRows) -> Tensor:
        if isinstance(x, SparseRows):
            means, read = means.compact()
            others = means @ self.others(x[read])
        else:
            others = self.others(means @ x)
        return nn.functional.elu(self.own(x[centres]) + others)

    def averaged(self, own: Features, means: Features) -> Tensor:
        """The same, from the rows `x_u` and their means, (rows, in) each."""
        return nn.functional.elu(self.own(own) + self.others(means))


class SageEvaluator(nn.Module):
    """A `SageLayer` over each centre's field, then one dense layer: (rows, out)."""

    def __init__(
        self, in_channels: int, width: int, out_channels: int, dropout: float, input_dropout: float
    ) -> None:
        super().__init__()
        self.layer = SageLayer(in_channels, width, input_dropout)
        self.output = nn.Sequential(Dropout(dropout), nn.Linear(width, out_channels))

    def forward(self, x: Features, centres: Tensor, means: SparseRows) -> Tensor:
        return self.output(self.layer(x, centres, means))
