"""Choosing the probability from which a binary model says yes."""

from typing import NamedTuple

import numpy as np

from foveal.graph.arrays import Bools, Floats


class Cut(NamedTuple):
    threshold: float
    precision: float
    recall: float


def for_precision(chances: Floats, positive: Bools, least: float) -> Cut:
    """The most recall at that precision; where none reaches it, the most precision."""
    thresholds, precisions, recalls = _cuts(chances, positive)
    allowed = precisions >= min(least, precisions.max())
    best = np.where(allowed, recalls, -1).argmax()
    return Cut(float(thresholds[best]), float(precisions[best]), float(recalls[best]))


def for_recall(chances: Floats, positive: Bools, least: float) -> Cut:
    """The most precision at that recall, and of equals the one with more recall."""
    thresholds, precisions, recalls = (column[::-1] for column in _cuts(chances, positive))
    best = np.where(recalls >= least, precisions, -1).argmax()
    return Cut(float(thresholds[best]), float(precisions[best]), float(recalls[best]))


def _cuts(chances: Floats, positive: Bools) -> tuple[Floats, Floats, Floats]:
    """Every distinct cut, strictest first. Each lies midway between two rows, out of reach of
    the rounding that another batch size brings.
    """
    levels, which = np.unique(-chances, return_inverse=True)
    found = np.bincount(which, positive).cumsum()
    thresholds = -(levels + np.append(levels[1:], 0)) / 2
    return thresholds, found / np.bincount(which).cumsum(), found / found[-1]
