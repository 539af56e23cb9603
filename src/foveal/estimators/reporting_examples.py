"""The rows that a report explains: the worst mistakes, and a sample to measure reach by."""

from itertools import islice

import numpy as np

from foveal.estimators.encoding import Arranged
from foveal.estimators.explaining import explain_rows
from foveal.estimators.fitted import Fitted
from foveal.graph.arrays import Floats, Ints
from foveal.graph.data import Data
from foveal.reports.explanation import Explanation
from foveal.reports.records import Mistake, Outcomes
from foveal.reports.report import MOST_MISTAKES

_SAMPLE = 16


def examples(
    fitted: Fitted, data: Data, view: Arranged, rows: Ints, outcomes: Outcomes
) -> tuple[list[Mistake], list[Explanation]]:
    """`rows` are the user's numbers for the rows of `outcomes`."""
    faults = _faults(fitted, outcomes)
    order = np.argsort(-faults.max(1), kind="stable")[:MOST_MISTAKES]
    worst = order[faults[order].max(1) > 0]
    rng = np.random.default_rng([fitted.settings.seed, 3])
    drawn = rng.choice(len(rows), min(len(rows), _SAMPLE) * (fitted.level != "graph"), False)
    places = np.concatenate([worst, drawn])
    targets = np.concatenate(
        [faults[worst].argmax(1), rng.integers(faults.shape[1], size=len(drawn))]
    )
    every, count = explain_rows(fitted, data, view, rows[places]), faults.shape[1]
    explained = [list(islice(every, count))[target] for target in targets]
    mistakes = [
        Mistake(one, _truth(fitted, outcomes, place, target))
        for one, place, target in zip(explained, worst, targets, strict=False)
    ]
    return mistakes, explained[len(worst) :]


def _faults(fitted: Fitted, outcomes: Outcomes) -> Floats:
    """(rows, targets): the confidence in a wrong class, or a value's error in spreads; else 0."""
    rows, model = len(outcomes.truth), outcomes.model
    truth, decided = outcomes.truth.reshape(rows, -1), model.decided.reshape(rows, -1)
    if outcomes.task == "regression":
        return np.nan_to_num(np.abs(decided - truth) / fitted.labels.spreads)
    chances = model.chances.reshape(rows, -1)
    if outcomes.task == "multilabel" or len(outcomes.classes) == 2:
        chances = np.where(decided == 1, chances, 1 - chances)
    return np.where((decided != truth) & ~np.isnan(truth), chances, 0)


def _truth(fitted: Fitted, outcomes: Outcomes, place: int, target: int) -> float | str:
    value = outcomes.truth.reshape(len(outcomes.truth), -1)[place, target]
    if outcomes.task == "regression":
        return float(value)
    if value < 0:
        return "a class not seen in training"
    return str(fitted.labels.targets.classes[target][int(value)])
