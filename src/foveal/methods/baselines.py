"""`gcn`, `sage`, `gat`, `gin` and `mixhop`: PyTorch Geometric's layers, in the common loop."""

import math
from abc import abstractmethod

import numpy as np
import torch
from torch import Tensor, nn

from foveal.graph.devices import Index
from foveal.methods.columns import column_parts
from foveal.methods.gradients import mean_gradients
from foveal.methods.neighbourhoods import among, ball
from foveal.methods.reasons import Reasons, ScoringExplainer, contrast
from foveal.methods.whole_graph import Part, WholeGraphModel
from foveal.nn import summing
from foveal.nn.inputs import Dropout, FeatureLinear
from foveal.training.options import Options
from foveal.training.problem import Inputs, Shape
from foveal.training.tasks import Task

_HEADS = 8


class LayerStack(WholeGraphModel):
    """A linear map to `width`, `depth` graph layers, and a linear map to the scores.

    The first map keeps sparse features sparse. The last also reads it, which gives every baseline
    a skip path.
    """

    smaller = "lower --width or --depth, or use --method field or recurrent"
    reach = 1
    """The hops that one layer reads."""
    margin = 0
    """One where the degrees of the farthest nodes count, so that a further ring must be there."""
    edge_floats = 12
    """The numbers that a layer holds for each end of an edge."""

    @staticmethod
    @abstractmethod
    def layer(width: int) -> nn.Module: ...

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        self.first = FeatureLinear(shape.features, options.width, options.input_dropout)
        self.layers = nn.ModuleList(self.layer(options.width) for _ in range(options.depth))
        self.dropout = Dropout(options.dropout)
        self.output = nn.Linear(2 * options.width, task.outputs)

    def scores_at(self, part: Part, places: Index) -> Tensor:
        return self.output(self.dropout(self.states_at(part, places)))

    def states_at(self, part: Part, places: Index) -> Tensor:
        return self._states(self.first(part.x), part.links.edge_index)[places]

    def pass_floats(self, training: bool) -> tuple[int, int]:
        width, kept = self.options.width, self.options.depth * training
        return width * (6 + 8 * kept), self.edge_floats * (1 + kept)

    @torch.no_grad()
    def part_explainer(self, part: Part, inputs: Inputs) -> ScoringExplainer:
        embedded, scores = self.first(part.x), self.scores_at(part, np.arange(len(part.nodes)))

        def explain(place: int, output: int) -> Reasons:
            hops = self.reach * len(self.layers) + self.margin
            nodes, sizes = ball([part.links], np.array([place]), hops)
            edge_index, own = among(part.links, nodes, nodes).edge_index, embedded[nodes]
            direction, blank = contrast(self.task, output), self.first.bias
            assert blank is not None
            base, (gradients,) = mean_gradients(
                lambda own: self.output(self._states(own, edge_index)[0]) @ direction,
                [own],
                [blank.expand_as(own)],
            )
            read = sizes[-1 - self.margin]
            amounts = ((own - blank.detach()) * gradients).sum(1)[:read].numpy()
            nodes = part.nodes[nodes[:read]]
            columns = column_parts(inputs.x, nodes, self.first, gradients[:read])
            return Reasons(base, nodes, amounts, columns=columns, exact=False)

        return ScoringExplainer(lambda place: scores[place], explain)

    def _states(self, own: Tensor, edge_index: Tensor) -> Tensor:
        states = own
        for layer in self.layers:
            states = layer(self.dropout(states), edge_index).relu()
        return torch.cat([own.relu(), states], 1)


class GCN(LayerStack):
    margin = 1

    @staticmethod
    def layer(width: int) -> nn.Module:
        return summing.GCN(width, width)


class SAGE(LayerStack):
    @staticmethod
    def layer(width: int) -> nn.Module:
        return summing.SAGE(width, width)


class GAT(LayerStack):
    edge_floats = 12 + 6 * _HEADS

    @staticmethod
    def layer(width: int) -> nn.Module:
        heads = math.gcd(width, _HEADS)
        return summing.GAT(width, width // heads, heads=heads)


class GIN(LayerStack):
    @staticmethod
    def layer(width: int) -> nn.Module:
        return gin_layer(width)


class MixHop(LayerStack):
    reach, margin, edge_floats = 2, 1, 24

    @staticmethod
    def layer(width: int) -> nn.Module:
        return _MixHopLayer(width)


def gin_layer(width: int) -> nn.Module:
    """Xu et al. 2019, with LayerNorm."""
    inner = nn.Linear(width, width), nn.LayerNorm(width), nn.ReLU(), nn.Linear(width, width)
    return summing.GIN(nn.Sequential(*inner))


class _MixHopLayer(nn.Module):
    """Powers 0, 1 and 2 of the adjacency, a third of `width` each."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.conv = summing.MixHop(width, math.ceil(width / 3), powers=[0, 1, 2])

    def forward(self, states: Tensor, edge_index: Tensor) -> Tensor:
        return self.conv(states, edge_index)[:, : self.width]
