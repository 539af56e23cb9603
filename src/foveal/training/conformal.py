"""Split conformal prediction: sets and intervals that hold the truth at a stated rate.

A row's misfit says how far the truth was from the prediction. If new rows are exchangeable with
`n` calibration rows, a new misfit is at most the ⌈(n + 1) × level⌉-th smallest of theirs with
probability `level` or more.
"""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from foveal.errors import InputError
from foveal.graph.arrays import Floats, Ints

# Without it, 10 × 0.9 rounds up to 10.
_SLACK = 1e-9


@dataclass(frozen=True, eq=False)
class Conformal:
    misfits: Floats
    """(calibration rows, targets), NaN where a row has no label."""

    def limits(self, level: float) -> Floats:
        """For each target, the largest misfit that an answer may have and still be included."""
        counts = (~np.isnan(self.misfits)).sum(0)
        check_rows(int(counts.min()), level)
        ranks = [_rank(count, level) - 1 for count in counts]
        return np.sort(self.misfits, axis=0)[ranks, np.arange(len(counts))]


def class_misfits(chances: Floats, predicted: Ints) -> Floats:
    """`1 − probability` for each class; the predicted one is least, so every set holds it."""
    misfits = 1 - chances
    misfits[np.arange(len(misfits)), predicted] = -1
    return misfits


def check_level(level: Any) -> None:
    if not (isinstance(level, Real) and 0 < float(level) < 1):
        raise InputError(f"--coverage must lie between 0 and 1, such as 0.9, not {level!r}")


def check_rows(rows: int, level: float) -> None:
    check_level(level)
    if not rows or _rank(rows, level) > rows:
        needed = max(1, math.ceil(level / (1 - level) - _SLACK))
        raise InputError(
            f"--coverage {level:g} needs at least {needed:,} calibration rows with a label for "
            f"each target, and half of validation gives too few ({rows:,}); fit with more "
            "validation rows, as in --split 60/30/10, or ask for a lower coverage"
        )


def likely_coverage(rows: int, level: float) -> tuple[float, float]:
    """Where the coverage lies for nine in ten draws of so many calibration rows (Vovk 2012)."""
    from scipy.special import betaincinv

    rank = _rank(rows, level)
    low, high = betaincinv(rank, rows + 1 - rank, [0.05, 0.95])
    return float(low), float(high)


def _rank(rows: int, level: float) -> int:
    return max(1, math.ceil((rows + 1) * level - _SLACK))
