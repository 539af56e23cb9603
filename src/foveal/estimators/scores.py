"""Summing up the scores of several runs."""

from collections.abc import Mapping, Sequence

import numpy as np


def mean_and_spread(runs: Sequence[Mapping[str, float]]) -> dict[str, dict[str, float]]:
    """Each score's mean and standard deviation, over the runs whose rows define it."""
    names = dict.fromkeys(name for run in runs for name in run)
    values = {name: [run[name] for run in runs if name in run] for name in names}
    return {
        "mean": {name: float(np.mean(one)) for name, one in values.items()},
        "std": {name: spread(one) for name, one in values.items()},
    }


def spread(values: Sequence[float]) -> float:
    return float(np.std(values, ddof=1)) if len(values) > 1 else 0.0
