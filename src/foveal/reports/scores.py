"""How far a score might move on another draw of rows.

To first order a score is a mean of one term for each row, its influence. The spread of those terms
gives the standard error, and their differences compare two models on the same rows. That takes one
pass, where a bootstrap would take hundreds.
"""

import math
from typing import NamedTuple

import numpy as np

from foveal.graph.arrays import Floats
from foveal.reports.records import Answers, Outcomes

_Z = 1.96
MEASURES = ("accuracy", "micro_f1", "rmse", "roc_auc")
"""The scores for which there is an interval."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    """With `low`, a 95% interval."""


def estimate(measure: str, outcomes: Outcomes, answers: Answers) -> Estimate:
    value, rows = answers.metrics[measure], len(outcomes.truth)
    error = _standard_error(_influences(measure, outcomes, answers))
    if measure == "rmse":
        # On the scale of logarithms, where the error is nearer to normal and stays above 0.
        factor = math.exp(min(_critical(rows) * error / value, 20)) if value > 0 else 1
        return Estimate(value, value / factor, value * factor)
    tosses = float(rows)
    if measure != "accuracy" or outcomes.task == "multilabel":
        # As many coin tosses as would be this uncertain; with no spread, the rarer answer's count.
        rarer = min((outcomes.truth == 1).sum(), (outcomes.truth == 0).sum())
        has_spread = error > 1e-9 and 0 < value < 1
        tosses = value * (1 - value) / error**2 if has_spread else max(rarer, 1)
    return Estimate(value, *wilson(value, tosses))


def advantage(measure: str, outcomes: Outcomes, rival: Answers) -> Estimate:
    """How much better the model is than a rival, whichever way the measure runs."""
    model = outcomes.model
    gain = (model.metrics[measure] - rival.metrics[measure]) * (-1 if measure == "rmse" else 1)
    terms = _influences(measure, outcomes, model) - _influences(measure, outcomes, rival)
    # A handful of rows can agree by luck, which would leave no spread at all.
    reach = _critical(len(terms)) * _standard_error(terms) if len(terms) > 5 else math.inf
    if measure == "accuracy" and outcomes.task != "multilabel":
        reach += 1 / len(terms)  # Counts move in whole rows, as in McNemar's corrected test.
    return Estimate(gain, gain - reach, gain + reach)


def wilson(share: float, count: float) -> tuple[float, float]:
    pull = _Z**2 / count
    middle = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(max(pull * share * (1 - share), 0) + pull**2 / 4) / (1 + pull)
    return max(0.0, float(middle - reach)), min(1.0, float(middle + reach))


def _critical(rows: int) -> float:
    """Student's t, nearly."""
    return _Z + 2.4 / max(rows - 2, 0.25)


def _standard_error(terms: Floats) -> float:
    return float(terms.std(ddof=1)) / math.sqrt(len(terms)) if len(terms) > 1 else 0.0


def _influences(measure: str, outcomes: Outcomes, answers: Answers) -> Floats:
    rows = len(outcomes.truth)
    truth, decided = outcomes.truth.reshape(rows, -1), answers.decided.reshape(rows, -1)
    known = ~np.isnan(truth)
    if measure == "accuracy":
        return _of_ratio((decided == truth).sum(1), known.sum(1))
    if measure == "micro_f1":
        said, true = (decided == 1) & known, truth == 1
        return _of_ratio(2 * (said & true).sum(1), said.sum(1) + true.sum(1))
    said = decided if measure == "rmse" else answers.chances.reshape(rows, -1)
    of_target = _of_rmse if measure == "rmse" else _of_ranking
    total, defined = np.zeros(rows), 0
    for own, true, present in zip(said.T, truth.T, known.T, strict=True):
        if present.any() and (terms := of_target(own[present], true[present])) is not None:
            total[present] += terms / present.mean()
            defined += 1
    return total / max(defined, 1)


def _of_ratio(above: np.ndarray, below: np.ndarray) -> Floats:
    return (above - below * above.sum() / (below.sum() or 1)) / (below.mean() or 1)


def _of_rmse(values: Floats, truth: Floats) -> Floats:
    squares = (values - truth) ** 2
    return (squares - squares.mean()) / (2 * math.sqrt(squares.mean()) or 1)


def _of_ranking(chances: Floats, truth: np.ndarray) -> Floats | None:
    """DeLong's terms: the share of the other class that each row is ranked rightly against."""
    positive, terms = truth == 1, np.zeros(len(truth))
    if positive.all() or not positive.any():
        return None
    for own, sign in ((positive, 1), (~positive, -1)):
        others, mine = np.sort(chances[~own]), chances[own]
        below = others.searchsorted(mine) + others.searchsorted(mine, side="right")
        terms[own] = sign * (below - below.mean()) / (2 * len(others) * own.mean())
    return terms
