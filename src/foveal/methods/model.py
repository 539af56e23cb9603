"""What every method's model can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from copy import deepcopy
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from foveal.graph.arrays import Ints
from foveal.graph.devices import CPU, within_memory
from foveal.graph.room import check_room
from foveal.methods.reasons import WHOLE, Explainer, Reasons, contrast
from foveal.training.loop import Trainer, batched
from foveal.training.options import Options
from foveal.training.problem import Inputs, Problem, Scorer, Shape
from foveal.training.tasks import Task

T = TypeVar("T")


class Model(nn.Module, ABC):
    """A model is stored as its options, its `plan` and its `state_dict`."""

    smaller: ClassVar[str] = "lower --width or --batch-size"
    """What to change where `working_bytes` is more than there is."""
    device = CPU
    """Where it trains, and where `scorer` gives scores. `predictor` gives them on the CPU."""

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__()
        self.shape, self.task, self.options = shape, task, options

    @property
    def uses_labels(self) -> bool:
        """Whether it reads other nodes' known labels."""
        return False

    def place(self, device: torch.device) -> Self:
        """Move to the device. A model that learns nothing by gradients stays on the CPU."""
        if device != self.device and list(self.parameters()):
            self.to(device)
            self.device = device
        return self

    def on_cpu(self) -> Self:
        """Itself, or a copy if it is elsewhere. `explainer` works on the CPU alone."""
        return self if self.device == CPU else deepcopy(self).place(CPU)

    @abstractmethod
    def scorer(self, inputs: Inputs) -> Scorer:
        """Do once the work on `inputs` that does not depend on the weights."""

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        """Minimise the task's loss on batches of training rows. `problem` is on its device."""
        trainer.minimise(title, self, self.options, problem, *for_both(self.scorer, problem))

    def refitted(self, problem: Problem, trainer: Trainer, title: str) -> Self:
        """A new model with this one's choices, for a problem that has no validation rows."""
        model = type(self)(self.shape, self.task, self.options)
        model.follow(self.plan())
        with self.minding_memory(training=True):
            model.place(self.device).fit(problem.to(self.device), trainer, title)
        return model

    def predictor(self, inputs: Inputs, batch_size: int | None = None) -> Scorer:
        """Scores any number of rows, and keeps its work on the graph from one call to the next."""
        return self._in_batches(torch.no_grad()(self.eval().scorer)(inputs), batch_size)

    def predict(self, inputs: Inputs, rows: Ints, batch_size: int | None = None) -> Tensor:
        with self.minding_memory(training=False):
            return self.predictor(inputs, batch_size)(rows)

    def embedder(self, inputs: Inputs, batch_size: int | None = None) -> Scorer:
        """As `predictor`, for vectors. A model with no hidden state gives its scores."""
        return self.predictor(inputs, batch_size)

    def explainer(self, inputs: Inputs) -> Explainer:
        """A model that cannot put its score on nodes gives all of it under one name."""
        score = torch.no_grad()(self.eval().scorer(inputs))

        def explain(row: int, output: int) -> Reasons:
            whole = score(np.array([row]))[0] @ contrast(self.task, output)
            return Reasons(0.0, other={WHOLE: float(whole)})

        return explain

    def working_bytes(self, inputs: Inputs, training: bool) -> int:
        """About the most memory that it needs besides the data. Here, that of the weights alone."""
        return (24 if training else 0) * sum(weight.numel() for weight in self.parameters())

    def check_room(self, inputs: Inputs, training: bool) -> None:
        work = f"{'training' if training else 'predicting'} on {len(inputs.graph):,} nodes"
        check_room(self.working_bytes(inputs, training), work, self._advice(training))

    def minding_memory(self, training: bool) -> AbstractContextManager[None]:
        """In the block, a device that runs out of memory is refused as `check_room` would."""
        return within_memory(self.device, self._advice(training))

    def plan(self) -> dict[str, Any]:
        """The choices made in fitting that decide which weights there are, as JSON values."""
        return {}

    def follow(self, plan: dict[str, Any]) -> None:
        """Take the form that `plan` describes, ready to load weights."""

    def remarks(self) -> list[str]:
        """What the user should be told of those choices."""
        return []

    def _in_batches(self, work: Scorer, batch_size: int | None) -> Scorer:
        size = batch_size or self.options.batch_size
        return torch.no_grad()(batched(lambda rows: work(rows).cpu(), size))

    def _advice(self, training: bool) -> str:
        return self.smaller if training else f"fit the model again, and {self.smaller}"


def for_both(prepare: Callable[[Inputs], T], problem: Problem) -> tuple[T, T]:
    """`prepare` applied to the inputs of training and of validation, once if they are the same."""
    prepared = prepare(problem.inputs)
    is_shared = problem.val_inputs is problem.inputs
    return prepared, prepared if is_shared else prepare(problem.val_inputs)
