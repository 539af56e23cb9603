"""The rows that a report explains: the worst mistakes, and a sample to measure reach by."""

import numpy as np

from foveal.estimators.encoding import Arranged
from foveal.estimators.explaining_writer import Writer
from foveal.estimators.fitted import Fitted
from foveal.graph.arrays import Floats, Ints
from foveal.graph.data import Data
from foveal.reports.explanation import Explanation
from foveal.reports.records import Mistake, Outcomes
from foveal.reports.report import MOST_MISTAKES

# An estimated explanation takes many passes through a network, so fewer of those are drawn.
_SAMPLE, _ESTIMATED_SAMPLE, _FEWEST = 32, 10, 6


def examples(
    fitted: Fitted, data: Data, view: Arranged, items: Ints, outcomes: Outcomes
) -> tuple[list[Mistake], list[Explanation]]:
    """`items`, in the model's numbering, are the rows of `outcomes`."""
    writer = Writer(fitted, data, view)
    faults, mistakes = _faults(fitted, outcomes), []
    for place in np.argsort(-faults.max(1), kind="stable")[:MOST_MISTAKES].tolist():
        if faults[place, target := int(faults[place].argmax())] > 0:
            truth = _truth(fitted, outcomes, place, target)
            mistakes.append(Mistake(writer.write(int(items[place]), target), truth))
    if fitted.level == "graph":
        return mistakes, []
    rng, sample = np.random.default_rng([fitted.settings.seed, 3]), []
    size = min(len(items), _SAMPLE, max(_FEWEST, len(items) // 6))
    for item in rng.choice(items, size, replace=False).tolist():
        sample.append(last := writer.write(item, int(rng.integers(faults.shape[1]))))
        is_on_nodes = any(node.contribution for node in last.field)
        if len(sample) >= _ESTIMATED_SAMPLE and (last.approximate or not is_on_nodes):
            break
    return mistakes, sample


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
