"""`gcn`, `sage`, `gat`, `gin` and `mixhop`: PyTorch Geometric's layers, in the common loop."""

import math
from abc import abstractmethod

import torch
from torch import Tensor, nn
from torch_geometric import nn as geometric

from foveal.graph.arrays import Ints
from foveal.kernels.sparse import SparseRows
from foveal.methods.whole_graph import Part, WholeGraphModel
from foveal.nn.inputs import Dropout, FeatureLinear
from foveal.training.options import Options
from foveal.training.problem import Shape
from foveal.training.tasks import Task

_HEADS = 8


class LayerStack(WholeGraphModel):
    """A linear map to `width`, `depth` graph layers, and a linear map to the scores.

    The first map keeps sparse features sparse. The last also reads it, which gives every baseline
    a skip path.
    """

    @staticmethod
    @abstractmethod
    def layer(width: int) -> nn.Module: ...

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        self.embed = FeatureLinear(shape.features, options.width, options.input_dropout)
        self.layers = nn.ModuleList(self.layer(options.width) for _ in range(options.depth))
        self.dropout = Dropout(options.dropout)
        self.output = nn.Linear(2 * options.width, task.outputs)

    def scores_at(self, part: Part, places: Ints) -> Tensor:
        edge_index = _edge_index(part.links)
        states = own = self.embed(part.x)
        for layer in self.layers:
            states = layer(self.dropout(states), edge_index).relu()
        return self.output(self.dropout(torch.cat([own.relu(), states], 1)[places]))


class GCN(LayerStack):
    @staticmethod
    def layer(width: int) -> nn.Module:
        return geometric.GCNConv(width, width)


class SAGE(LayerStack):
    @staticmethod
    def layer(width: int) -> nn.Module:
        return geometric.SAGEConv(width, width)


class GAT(LayerStack):
    @staticmethod
    def layer(width: int) -> nn.Module:
        heads = math.gcd(width, _HEADS)
        return geometric.GATConv(width, width // heads, heads=heads)


class GIN(LayerStack):
    @staticmethod
    def layer(width: int) -> nn.Module:
        return geometric.GINConv(
            nn.Sequential(
                nn.Linear(width, width), nn.LayerNorm(width), nn.ReLU(), nn.Linear(width, width)
            )
        )


class MixHop(LayerStack):
    @staticmethod
    def layer(width: int) -> nn.Module:
        return _MixHopLayer(width)


class _MixHopLayer(nn.Module):
    """Powers 0, 1 and 2 of the adjacency, a third of `width` each."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.conv = geometric.MixHopConv(width, math.ceil(width / 3), powers=[0, 1, 2])

    def forward(self, states: Tensor, edge_index: Tensor) -> Tensor:
        return self.conv(states, edge_index)[:, : self.width]


def _edge_index(links: SparseRows) -> Tensor:
    return torch.stack([links.indices.long(), links.rows])
