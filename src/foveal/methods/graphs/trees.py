"""`trees` for whole graphs: gradient boosting on summaries and fingerprints."""

from collections.abc import Callable

import numpy as np

from foveal.graph.arrays import Floats, Ints
from foveal.methods.graphs.summaries import summarise
from foveal.methods.trees import TreesModel
from foveal.training.problem import Inputs


class GraphTreesModel(TreesModel):
    def table(self, inputs: Inputs) -> Callable[[Ints], Floats]:
        return lambda graphs: np.hstack(summarise(inputs, graphs, self.columns.numpy()))
