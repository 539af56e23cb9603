"""What `class_weight` means."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import polars as pl
import torch
from torch import Tensor

from foveal.errors import InputError, unknown
from foveal.estimators.labels import Labels
from foveal.features.classes import class_numbers
from foveal.training.tasks import Classification, MultiLabel


def class_weights(labels: Labels, asked: Any, train_labels: Tensor) -> Tensor | None:
    """A weight for each class; for several labels, for each one's no and yes: (2, labels)."""
    task = labels.task
    if asked is None:
        return None
    if labels.targets.task == "regression":
        raise InputError("regression has no classes to weigh; weigh its rows with --weight COL")
    if isinstance(task, MultiLabel) and asked == "balanced":
        counts = torch.stack([(train_labels == answer).sum(0) for answer in (0, 1)])
        return counts.sum(0) / (2 * counts.clamp(min=1))
    if isinstance(task, Classification) and asked == "balanced":
        counts = train_labels.bincount(minlength=task.outputs).clamp(min=1)
        return len(train_labels) / (task.outputs * counts)
    if isinstance(task, Classification) and isinstance(asked, Mapping):
        return _named(labels, asked)
    raise InputError("class_weight must be 'balanced' or, for one target, a weight for each class")


def _named(labels: Labels, given: Mapping[str, float]) -> Tensor:
    classes = labels.targets.classes[0]
    # Matched as labels are, so that 1 names the class 1.0 of a column with gaps.
    numbers = class_numbers(pl.Series(list(given), dtype=pl.String), classes)
    weights = torch.ones(len(classes))
    for number, (name, weight) in zip(numbers, given.items(), strict=True):
        if number < 0:
            raise unknown("class", name, map(str, classes), "class_weight")
        if not (isinstance(weight, Real) and 0 < float(weight) < np.inf):
            raise InputError(f"class_weight: the weight of {name!r} must be a number above 0")
        weights[number] = float(weight)
    return weights
