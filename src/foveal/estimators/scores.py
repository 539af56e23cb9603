"""Single figures: scikit-learn's score of a fit, and the means of several fits' scores."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from foveal.errors import InputError
from foveal.estimators.labels import Labels
from foveal.features.classes import UNLABELLED
from foveal.graph.arrays import Floats


def plain_score(labels: Labels, expected: Floats, y: np.ndarray, weights: Any) -> float:
    """The share of rows whose known labels are all right, or R² as a mean over the targets."""
    from sklearn.metrics import r2_score

    count = len(expected)
    weights = np.ones(count) if weights is None else np.asarray(weights, np.float64)
    if weights.shape not in ((count,), (len(y),)):
        raise InputError(f"sample_weight must have a number for each of the {count} items")
    if y.ndim == 1:
        y = np.where(y == UNLABELLED, np.nan, y)[:, None]
    y, weights = y[:count], weights[:count]
    known = ~np.isnan(y) & ~np.isnan(expected[:, :1])
    if not known.any():
        raise InputError("no row has both a label and a prediction, so none can be scored")
    if labels.targets.task == "regression":
        each = [
            r2_score(truth[rows], values[rows], sample_weight=weights[rows])
            for truth, values, rows in zip(y.T, expected.T, known.T, strict=True)
            if rows.any()
        ]
        return float(np.mean(each))
    right = (np.column_stack(labels.picks(expected)) == y) | ~known
    return float(np.average(right.all(1), weights=weights * known.any(1)))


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
