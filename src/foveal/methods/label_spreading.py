"""`label-spreading`: the known labels alone, spread along the edges."""

from copy import deepcopy
from typing import Self

import numpy as np
import torch
from torch import Tensor

from foveal.graph.arrays import Ints
from foveal.graph.averages import neighbour_means
from foveal.methods.model import Model
from foveal.training.loop import Trainer
from foveal.training.options import Options
from foveal.training.problem import Inputs, Problem, Scorer, Shape
from foveal.training.tasks import Task

_KEEPS = (0.8, 0.1, 0.5, 0.95)
_ROUNDS = 8


class LabelSpreading(Model):
    """The mean of the known labels, each weighted by `Σ_k keepᵏ` × the chance of a k-step walk.

    `keep` is chosen on validation. A node that no label reaches gets the mean training label.
    """

    keep: Tensor
    prior: Tensor

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        self.register_buffer("keep", torch.tensor(0.5))
        self.register_buffer("prior", torch.zeros(task.outputs))

    @property
    def uses_labels(self) -> bool:
        return True

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        self.prior = problem.prior

        def merit(keep: float) -> float:
            self.keep.fill_(keep)
            return problem.merit(self.scorer(problem.val_inputs)) or 0.0

        self.keep.fill_(max(_KEEPS, key=merit))

    def refitted(self, problem: Problem, trainer: Trainer, title: str) -> Self:
        model = deepcopy(self)
        model.prior = problem.prior
        return model

    def predict(self, inputs: Inputs, rows: Ints, batch_size: int | None = None) -> Tensor:
        return super().predict(inputs, rows, len(rows))

    def scorer(self, inputs: Inputs) -> Scorer:
        known = self.task.blank(len(inputs.graph)) if inputs.known is None else inputs.known
        ideal, means = self.task.ideal(known).numpy(), neighbour_means(inputs.graph)
        rounds = np.arange(len(ideal)) % _ROUNDS
        turns = np.where(self.task.labelled(known).numpy(), rounds, -1)

        def spread(hidden: np.ndarray) -> Tensor:
            shown = ~np.isnan(ideal) & ~hidden[:, None]
            source = total = np.hstack([np.where(shown, ideal, 0), shown])
            for _step in range(self.options.depth):
                total = source + float(self.keep) * (means @ total)
            sums, weights = torch.from_numpy(total).chunk(2, 1)
            return self.task.scores_for((sums + 1e-6 * self.prior) / (weights + 1e-6))

        def score(rows: Ints) -> Tensor:
            # A labelled node is scored in a round that hides its own label.
            scores = torch.empty(len(rows), self.task.outputs)
            for turn in np.unique(turns[rows]):
                scores[turns[rows] == turn] = spread(rounds == turn)[rows[turns[rows] == turn]]
            return scores

        return score
