"""`mlp`: the features alone."""

from torch import nn

from foveal.methods.model import Model
from foveal.nn.inputs import Dropout, FeatureLinear, as_features
from foveal.training.options import Options
from foveal.training.problem import Inputs, Scorer, Shape
from foveal.training.tasks import Task


def perceptron(features: int, outputs: int, options: Options) -> nn.Sequential:
    """`depth` dense layers, the first of which takes sparse input too."""
    widths = [options.width] * (options.depth - 1) + [outputs]
    layers: list[nn.Module] = [FeatureLinear(features, widths[0], options.input_dropout)]
    for width in widths[1:]:
        layers += [nn.ReLU(), Dropout(options.dropout), nn.Linear(options.width, width)]
    return nn.Sequential(*layers)


class MLPModel(Model):
    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        self.network = perceptron(shape.features, task.outputs, options)

    def scorer(self, inputs: Inputs) -> Scorer:
        return lambda rows: self.network(as_features(inputs.x[rows]))
