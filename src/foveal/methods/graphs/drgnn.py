"""`drgnn`: the paper's network on batches of whole graphs."""

import torch

from foveal.methods.graphs.batch import GraphBatch
from foveal.methods.graphs.network import GraphNetwork, Pass
from foveal.nn.drgnn import DRGNN
from foveal.nn.inputs import as_links
from foveal.training.options import Options
from foveal.training.problem import Inputs, Shape
from foveal.training.tasks import Task


class DRGNNModel(GraphNetwork):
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

    def over(self, inputs: Inputs, batch: GraphBatch) -> Pass:
        links, owners = as_links(batch.incoming), torch.from_numpy(batch.owners)
        return lambda x, columns: self.network(
            x, links, batch=owners, batch_size=len(batch), graph_attr=columns
        )
