"""All that a model is given: encoded data, and the labels that it may know."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from torch import Tensor

from foveal.graph.arrays import Floats, Ints, Matrix
from foveal.graph.graph import Graph
from foveal.training.tasks import Task

Scorer: TypeAlias = Callable[[Ints], Tensor]
"""Item numbers to their scores, of shape (items, outputs)."""


@dataclass(frozen=True)
class Shape:
    """What a model's layers must know of the data before they see any."""

    features: int
    edge_features: int = 0
    item_features: int = 0
    directed: bool = False


@dataclass(frozen=True, eq=False)
class Inputs:
    graph: Graph
    """The nodes and edges alone, with no columns."""
    x: Matrix
    edge_attr: Floats | None = None
    """A row for each entry of `graph.links`."""
    item_x: Floats | None = None
    """A row for each graph or pair."""
    offsets: Ints | None = None
    """For whole graphs: where each one's nodes start."""
    ends: Ints | None = None
    """For links: each pair's two nodes."""
    known: Tensor | None = None
    """For nodes: the labels that may serve as evidence for other nodes, the rest blank."""

    @property
    def shape(self) -> Shape:
        edge, item = (
            0 if part is None else part.shape[1] for part in (self.edge_attr, self.item_x)
        )
        return Shape(self.x.shape[1], edge, item, self.graph.directed)


@dataclass(frozen=True, eq=False)
class Problem:
    inputs: Inputs
    task: Task
    y: Tensor
    """A label for each item, blank outside `train` and `val`."""
    weights: Tensor
    train: Ints
    val: Ints
    val_inputs: Inputs
    """What validation rows are predicted from. Under a time split, more than training saw."""

    def loss(self, scores: Tensor, rows: Ints) -> Tensor:
        return self.task.loss(scores, self.y[rows], self.weights[rows])

    def merit(self, score: Scorer) -> float | None:
        """The merit of `score(val)`, or None where there are no validation rows."""
        if not len(self.val):
            return None
        return self.task.merit(score(self.val), self.y[self.val], self.weights[self.val])
