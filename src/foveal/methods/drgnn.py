"""`drgnn`: the paper's network on batches of whole graphs."""

import torch
from torch import Tensor

from foveal.graph.arrays import Ints, owners_of
from foveal.graph.batches import take_graphs
from foveal.methods.model import Model
from foveal.nn.drgnn import DRGNN
from foveal.nn.inputs import as_features, as_links
from foveal.training.options import Options
from foveal.training.problem import Inputs, Scorer, Shape
from foveal.training.tasks import Task


class DRGNNModel(Model):
    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        self.network = DRGNN(
            shape.features,
            task.outputs,
            width=options.width,
            depth=options.depth,
            activation=options.activation,
            dropout=options.dropout,
            graph_channels=shape.item_features,
        )

    def scorer(self, inputs: Inputs) -> Scorer:
        adjacency, _ = inputs.graph.incoming

        def score(graphs: Ints) -> Tensor:
            assert inputs.offsets is not None
            batch = take_graphs(adjacency, inputs.offsets, graphs)
            extra = None if inputs.item_x is None else torch.from_numpy(inputs.item_x[graphs])
            return self.network(
                as_features(inputs.x[batch.nodes]),
                as_links(batch.adjacency),
                batch=torch.from_numpy(owners_of(batch.offsets)),
                batch_size=len(graphs),
                graph_attr=extra,
            )

        return score
