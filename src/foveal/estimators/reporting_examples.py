"""The rows that a report explains: the worst mistakes, and a sample to measure reach by."""

import numpy as np
from torch import Tensor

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
    fitted: Fitted, data: Data, view: Arranged, items: Ints, scores: Tensor, outcomes: Outcomes
) -> tuple[list[Mistake], list[Explanation]]:
    """`items`, in the model's numbering, and their `scores` are the rows of `outcomes`."""
    # `explain_rows` would score the rows again, and explain each of them for every target.
    labels, writer = fitted.labels, Writer(fitted, data, view)

    def explained(place: int, target: int) -> Explanation:
        own = scores[place : place + 1]
        expected, logits = labels.expected(own), own[0].double().numpy()
        decided = labels.decide(expected)[target]
        return writer.write(int(items[place]), target, logits, expected, decided)

    faults, mistakes = _faults(fitted, outcomes), []
    for place in np.argsort(-faults.max(1), kind="stable")[:MOST_MISTAKES].tolist():
        if faults[place, target := int(faults[place].argmax())] > 0:
            truth = _truth(fitted, outcomes, place, target)
            mistakes.append(Mistake(explained(place, target), truth))
    if fitted.level == "graph":
        return mistakes, []
    rng, sample = np.random.default_rng([fitted.settings.seed, 3]), []
    size = min(len(items), _SAMPLE, max(_FEWEST, len(items) // 6))
    for place in rng.choice(len(items), size, replace=False).tolist():
        sample.append(last := explained(place, int(rng.integers(faults.shape[1]))))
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
