"""Between the user's labels and a task's tensors."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import polars as pl
import torch
from torch import Tensor

from foveal.errors import InputError, unknown
from foveal.features.targets import Targets
from foveal.graph.arrays import Floats, Ints
from foveal.graph.data import Data
from foveal.graph.origin import Origin
from foveal.training.tasks import Classification, MultiLabel, Regression, Task


@dataclass(frozen=True)
class Labels:
    targets: Targets
    centres: tuple[float, ...] = ()
    spreads: tuple[float, ...] = ()
    """Regression trains on `(value − centre) / spread`."""

    @classmethod
    def fit(cls, targets: Targets, data: Data, train: Ints) -> Self:
        if targets.task != "regression":
            return cls(targets)
        y = np.ma.masked_invalid(targets.encode(data.table, data.origin)[train])
        centres, spreads = y.mean(0).filled(0), y.std(0).filled(1)
        return cls(targets, tuple(centres.tolist()), tuple(np.where(spreads, spreads, 1).tolist()))

    @property
    def task(self) -> Task:
        if self.targets.task == "regression":
            return Regression(len(self.targets.names))
        if self.targets.task == "multilabel":
            return MultiLabel(len(self.targets.names))
        return Classification(len(self.targets.classes[0]))

    def encode(self, table: pl.DataFrame, origin: Origin) -> Tensor:
        y = self.targets.encode(table, origin)
        if self.centres:
            # Bounded, so that the square of one wild validation label stays finite.
            y = ((y - self.centres) / self.spreads).clip(-1e6, 1e6).astype(np.float32)
        return torch.tensor(y)

    def expected(self, scores: Tensor) -> Floats:
        """Probabilities, or values in the user's units."""
        expected = self.task.expected(scores.double()).numpy()
        return expected * self.spreads + self.centres if self.centres else expected

    def probabilities(self, expected: Floats) -> list[Floats]:
        """For each target, its classes' probabilities: (rows, classes)."""
        if self.targets.task == "multilabel":
            return [np.column_stack([1 - column, column]) for column in expected.T]
        return [expected]

    def decide(self, expected: Floats) -> list[np.ndarray]:
        """For each target, the predicted class or value."""
        if self.targets.task == "regression":
            return list(expected.T)
        pairs = zip(self.targets.classes, self.probabilities(expected), strict=True)
        return [np.array(classes)[chances.argmax(1)] for classes, chances in pairs]

    def table(self, ids: pl.Series, expected: Floats) -> pl.DataFrame:
        names, columns = self.targets.names, {"id": ids}
        chances = self.probabilities(expected)
        for number, decided in enumerate(self.decide(expected)):
            prefix = f"{names[number]}_" if len(names) > 1 else ""
            columns[f"{prefix}prediction"] = pl.Series(decided)
            if self.targets.task != "regression":
                for name, column in zip(
                    self.targets.classes[number], chances[number].T, strict=True
                ):
                    columns[f"{prefix}probability_{name}"] = pl.Series(column, dtype=pl.Float32)
        return pl.DataFrame(columns)

    def weighted(self, class_weight: Any, y: Tensor, train: Ints) -> tuple[Task, Tensor]:
        """The task and the row weights that `class_weight` asks for."""
        task, ones = self.task, torch.ones(len(y))
        if class_weight is None:
            return task, ones
        if isinstance(task, MultiLabel) and class_weight == "balanced":
            counts = torch.stack([(y[train] == answer).sum(0) for answer in (0, 1)])
            return MultiLabel(task.outputs, counts.sum(0) / (2 * counts.clamp(min=1))), ones
        if isinstance(task, Classification) and class_weight == "balanced":
            counts = y[train].bincount(minlength=task.outputs).clamp(min=1)
            return task, (len(train) / (task.outputs * counts))[y.clamp(min=0)]
        if isinstance(task, Classification) and isinstance(class_weight, Mapping):
            return task, self._class_weights(class_weight)[y.clamp(min=0)]
        raise InputError(
            "class_weight must be 'balanced' or, for one target, a weight for each class; "
            "regression takes none"
        )

    def _class_weights(self, given: Mapping[Any, float]) -> Tensor:
        weights = {str(name): 1.0 for name in self.targets.classes[0]}
        for name, weight in given.items():
            if str(name) not in weights:
                raise unknown("class", str(name), weights, "class_weight")
            if not (isinstance(weight, Real) and 0 < float(weight) < np.inf):
                raise InputError(f"class_weight: the weight of {name!r} must be a number above 0")
            weights[str(name)] = float(weight)
        return torch.tensor(list(weights.values()))

    def to_json(self) -> dict[str, Any]:
        return {"targets": self.targets.to_json(), "centres": self.centres, "spreads": self.spreads}

    @classmethod
    def from_json(cls, state: Mapping[str, Any]) -> Self:
        targets = Targets.from_json(state["targets"])
        return cls(targets, tuple(state["centres"]), tuple(state["spreads"]))
