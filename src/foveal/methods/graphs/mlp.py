"""`mlp` for whole graphs: the nodes' features, with no regard for the edges."""

import torch
from torch import Tensor, nn

from foveal.kernels.pooling import pool
from foveal.methods.graphs.network import GraphNetwork, Pass
from foveal.methods.graphs.tensors import GraphTensors
from foveal.nn.inputs import Dropout, FeatureLinear, Features
from foveal.training.options import Options
from foveal.training.problem import Shape
from foveal.training.tasks import Task


def head(features: int, outputs: int, options: Options) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(features, options.width),
        nn.ReLU(),
        Dropout(options.dropout),
        nn.Linear(options.width, outputs),
    )


class BagModel(GraphNetwork):
    """One dense layer on each node; their mean, maximum and log sum; and two more layers."""

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        self.first = FeatureLinear(shape.features, options.width, options.input_dropout)
        self.head = head(3 * options.width + shape.item_features, task.outputs, options)

    def over(self, batch: GraphTensors) -> Pass:
        def run(x: Features, columns: Tensor) -> Tensor:
            pooled = pool(self.first(x).relu(), batch.owners, batch.graphs)
            mean, largest, total = pooled.chunk(3, 1)
            return self.head(torch.cat([mean, largest, total.log1p(), columns], 1))

        return run
