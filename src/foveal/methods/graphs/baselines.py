"""`gin`, `dgcnn` and `ggnn` for whole graphs, from PyTorch Geometric's layers."""

from abc import abstractmethod

import torch
from torch import Tensor, nn
from torch_geometric import nn as geometric

from foveal.methods.baselines import gin_layer
from foveal.methods.graphs.mlp import head
from foveal.methods.graphs.network import GraphNetwork, Pass
from foveal.methods.graphs.tensors import GraphTensors
from foveal.nn.inputs import FeatureLinear, Features
from foveal.training.options import Options
from foveal.training.problem import Shape
from foveal.training.tasks import Task

_SORTED_NODES = 30


class PooledStack(GraphNetwork):
    """A linear map to `width`, the baseline's own layers and pooling, and two dense layers."""

    @abstractmethod
    def build(self, width: int, depth: int) -> int:
        """Make the layers. Gives the width of what `pooled` gives."""

    @abstractmethod
    def pooled(self, states: Tensor, edge_index: Tensor, batch: Tensor, graphs: int) -> Tensor: ...

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        self.first = FeatureLinear(shape.features, options.width, options.input_dropout)
        pooled = self.build(options.width, options.depth)
        self.head = head(pooled + shape.item_features, task.outputs, options)

    def over(self, batch: GraphTensors) -> Pass:
        edge_index = batch.links.edge_index

        def run(x: Features, columns: Tensor) -> Tensor:
            pooled = self.pooled(self.first(x), edge_index, batch.owners, batch.graphs)
            return self.head(torch.cat([pooled, columns], 1))

        return run


class GIN(PooledStack):
    """Xu et al. 2019. Every layer's states are pooled."""

    def build(self, width: int, depth: int) -> int:
        self.layers = nn.ModuleList(gin_layer(width) for _ in range(depth))
        return width * (depth + 1)

    def pooled(self, states: Tensor, edge_index: Tensor, batch: Tensor, graphs: int) -> Tensor:
        every = [states]
        for layer in self.layers:
            every.append(layer(every[-1], edge_index).relu())
        return geometric.global_add_pool(torch.cat(every, 1), batch, graphs)


class DGCNN(PooledStack):
    """Zhang et al. 2018: graph convolutions, sort pooling, and convolutions along the order."""

    def build(self, width: int, depth: int) -> int:
        self.layers = nn.ModuleList(geometric.GCNConv(width, out) for out in [width] * depth + [1])
        self.channels = width * depth + 1
        self.along = nn.Sequential(
            nn.Conv1d(self.channels, 16, 1),
            nn.ReLU(),
            nn.MaxPool1d(2),
            nn.Conv1d(16, 32, 5),
            nn.ReLU(),
            nn.Flatten(),
        )
        return 32 * (_SORTED_NODES // 2 - 4)

    def pooled(self, states: Tensor, edge_index: Tensor, batch: Tensor, graphs: int) -> Tensor:
        every = [states]
        for layer in self.layers:
            every.append(layer(every[-1], edge_index).tanh())
        states = torch.cat(every[1:], 1)
        order = states[:, -1].argsort(descending=True, stable=True)
        order = order[batch[order].argsort(stable=True)]
        ranks = torch.arange(len(batch), device=batch.device) - torch.searchsorted(batch, batch)
        kept = (ranks < _SORTED_NODES).nonzero()[:, 0]
        top = states.new_zeros(graphs, _SORTED_NODES, self.channels)
        top[batch[kept], ranks[kept]] = states[order[kept]]
        return self.along(top.transpose(1, 2))


class GGNN(PooledStack):
    """Li et al. 2016: a gated recurrent unit at each node, and a gated sum."""

    def build(self, width: int, depth: int) -> int:
        self.steps = geometric.GatedGraphConv(width, depth)
        self.gated = nn.Sequential(nn.Linear(2 * width, 2 * width), nn.GLU())
        return width

    def pooled(self, states: Tensor, edge_index: Tensor, batch: Tensor, graphs: int) -> Tensor:
        both = torch.cat([states, self.steps(states, edge_index)], 1)
        return geometric.global_add_pool(self.gated(both), batch, graphs)
