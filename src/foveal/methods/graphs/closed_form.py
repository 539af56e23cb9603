"""What the models that are not trained by gradient steps have in common."""

from typing import Any, Self

import numpy as np
import torch

from foveal.graph.arrays import Ints, at_most
from foveal.methods.model import Model
from foveal.training.loop import Trainer
from foveal.training.problem import Problem

_MOST_TRAINING, _MOST_VALIDATION = 30_000, 5_000


class TabledModel(Model):
    """Its state is buffers whose sizes fitting decides."""

    def plan(self) -> dict[str, Any]:
        return {name: list(buffer.shape) for name, buffer in self.named_buffers()}

    def follow(self, plan: dict[str, Any]) -> None:
        for name, buffer in self.named_buffers():
            buffer.data = torch.empty(plan[name], dtype=buffer.dtype)

    def refitted(self, problem: Problem, trainer: Trainer, title: str) -> Self:
        model = type(self)(self.shape, self.task, self.options)
        model.fit(problem, trainer, title)
        return model


def rows_to_fit(problem: Problem, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The training rows to learn from; and those followed by the validation rows to judge by."""
    train = at_most(problem.train, _MOST_TRAINING, rng)
    return train, np.concatenate([train, at_most(problem.val, _MOST_VALIDATION, rng)])
