"""Conformal sets and intervals, in a model's own classes and units."""

import numpy as np

from foveal.estimators.labels import Labels
from foveal.features.classes import UNKNOWN_CLASS
from foveal.graph.arrays import Bools, Floats
from foveal.training.conformal import Conformal, class_misfits


def misfits_of(labels: Labels, expected: Floats, y: np.ndarray) -> Floats:
    """(rows, targets), NaN where a row has no label. `y` is as `Targets.encode` gives it."""
    if labels.targets.task == "regression":
        return np.abs(expected - y)
    y = y.reshape(len(y), -1)
    truths = np.nan_to_num(y).clip(0).astype(np.int64)
    misfits = np.take_along_axis(_misfits(labels, expected), truths[..., None], 2)[..., 0]
    # No set can hold a class that the model lacks.
    return np.where(y >= 0, misfits, np.where(y == UNKNOWN_CLASS, np.inf, np.nan))


def sets_of(labels: Labels, expected: Floats, limits: Floats) -> Bools:
    """(rows, targets, classes). A row without a prediction has an empty set."""
    predicted = ~np.isnan(expected[:, :1, None])
    return (_misfits(labels, expected) <= limits[:, None]) & predicted


def intervals_of(expected: Floats, limits: Floats) -> Floats:
    """(rows, targets, 2): the lower and the upper end."""
    return np.stack([expected - limits, expected + limits], 2)


def coverage_figures(
    labels: Labels, conformal: Conformal, level: float, expected: Floats, y: np.ndarray
) -> dict[str, float]:
    """The share of known labels that are covered, and what that costs in size."""
    limits, misfits = conformal.limits(level), misfits_of(labels, expected, y)
    covered = (misfits <= limits) & np.isfinite(misfits)
    figures = {"coverage": float(covered[~np.isnan(misfits)].mean())}
    if labels.targets.task == "regression":
        return figures | {"interval_width": float(2 * limits.mean())}
    return figures | {"set_size": float(sets_of(labels, expected, limits).sum(2).mean())}


def _misfits(labels: Labels, expected: Floats) -> Floats:
    pairs = zip(labels.probabilities(expected), labels.picks(expected), strict=True)
    return np.stack([class_misfits(chances, picks) for chances, picks in pairs], 1)
