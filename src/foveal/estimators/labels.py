"""Between the user's labels and a task's tensors."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import polars as pl
import torch
from torch import Tensor

from foveal.features.targets import Targets
from foveal.graph.arrays import Floats, Ints
from foveal.graph.data import Data
from foveal.graph.origin import Origin
from foveal.training import metrics
from foveal.training.calibration import Calibration
from foveal.training.tasks import Classification, MultiLabel, Regression, Task


@dataclass(frozen=True)
class Labels:
    targets: Targets
    centres: tuple[float, ...] = ()
    spreads: tuple[float, ...] = ()
    """Regression trains on `(value − centre) / spread`."""
    calibration: Calibration = field(default_factory=Calibration)
    threshold: float | None = None
    """The probability from which a binary model predicts its positive class."""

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
        """Calibrated probabilities, or values in the user's units."""
        expected = self.task.expected(self.calibration.apply(scores.double())).numpy()
        return expected * self.spreads + self.centres if self.centres else expected

    def probabilities(self, expected: Floats) -> list[Floats]:
        """For each target, its classes' probabilities: (rows, classes)."""
        if self.targets.task == "multilabel":
            return [np.column_stack([1 - column, column]) for column in expected.T]
        return [expected]

    def picks(self, expected: Floats) -> list[Ints]:
        """For each target, the number of the predicted class.

        Without a threshold it is the class of the highest score. Class weights, which
        calibration takes out of the probabilities, so still lean the decision.
        """
        if self.threshold is not None:
            return [(expected[:, 1] >= self.threshold).astype(np.int64)]
        leaning = expected * np.exp(-np.array(self.calibration.shifts or 0.0))
        if self.targets.task == "multilabel":
            return list((leaning > 1 - expected).astype(np.int64).T)
        return [leaning.argmax(1)]

    def decide(self, expected: Floats) -> list[np.ndarray]:
        """For each target, the predicted value or class. A row of NaN has the class None."""
        if self.targets.task == "regression":
            return list(expected.T)
        pairs = zip(self.targets.classes, self.picks(expected), strict=True)
        decided, gaps = [np.array(names)[picks] for names, picks in pairs], np.isnan(expected[:, 0])
        return [np.where(gaps, np.array(None), one) for one in decided] if gaps.any() else decided

    def metrics(self, expected: Floats, y: np.ndarray) -> dict[str, float]:
        """The scores of the predictions that `decide` makes. `y` is from `Targets.encode`."""
        if self.targets.task == "regression":
            return metrics.of_values(expected, y)
        picks = self.picks(expected)
        if self.targets.task == "multilabel":
            figures = metrics.of_labels(expected, y, np.column_stack(picks) == 1)
            yes, y = expected[~np.isnan(y)], y[~np.isnan(y)]
            expected = np.column_stack([1 - yes, yes])
        else:
            figures = metrics.of_classes(expected, y, picks[0])
        if self.threshold is not None:
            figures |= metrics.of_alarms(picks[0] == 1, y == 1)
        return figures | {"calibration_error": metrics.calibration_error(expected, y)}

    def to_json(self) -> dict[str, Any]:
        parts = {"targets": self.targets.to_json(), "calibration": vars(self.calibration)}
        return vars(self) | parts

    @classmethod
    def from_json(cls, state: Mapping[str, Any]) -> Self:
        line, threshold = state["calibration"], state["threshold"]
        return cls(
            Targets.from_json(state["targets"]),
            tuple(state["centres"]),
            tuple(state["spreads"]),
            Calibration(tuple(line["scales"]), tuple(line["shifts"])),
            None if threshold is None else float(threshold),
        )
