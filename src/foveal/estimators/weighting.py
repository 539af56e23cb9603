"""What `class_weight` means."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import torch
from torch import Tensor

from foveal.errors import InputError, unknown
from foveal.estimators.labels import Labels
from foveal.training.tasks import Classification, MultiLabel


def class_weights(labels: Labels, asked: Any, train_labels: Tensor) -> Tensor | None:
    """A weight for each class; for several labels, for each one's no and yes: (2, labels)."""
    task = labels.task
    if asked is None:
        return None
    if isinstance(task, MultiLabel) and asked == "balanced":
        counts = torch.stack([(train_labels == answer).sum(0) for answer in (0, 1)])
        return counts.sum(0) / (2 * counts.clamp(min=1))
    if isinstance(task, Classification) and asked == "balanced":
        counts = train_labels.bincount(minlength=task.outputs).clamp(min=1)
        return len(train_labels) / (task.outputs * counts)
    if isinstance(task, Classification) and isinstance(asked, Mapping):
        return _named(labels, asked)
    raise InputError(
        "class_weight must be 'balanced' or, for one target, a weight for each class; "
        "regression takes none"
    )


def _named(labels: Labels, given: Mapping[Any, float]) -> Tensor:
    weights = {str(name): 1.0 for name in labels.targets.classes[0]}
    for name, weight in given.items():
        if str(name) not in weights:
            raise unknown("class", str(name), weights, "class_weight")
        if not (isinstance(weight, Real) and 0 < float(weight) < np.inf):
            raise InputError(f"class_weight: the weight of {name!r} must be a number above 0")
        weights[str(name)] = float(weight)
    return torch.tensor(list(weights.values()))
