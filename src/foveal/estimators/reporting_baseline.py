"""The report's features-only model: `mlp` on the fit's own rows, at a bounded cost."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from torch import Tensor

from foveal.estimators.fitted import Fitted
from foveal.estimators.settings import Settings, seeded
from foveal.graph.arrays import Ints, Matrix
from foveal.methods.mlp import MLPModel
from foveal.methods.model import Model
from foveal.methods.table import find_method
from foveal.training.loop import Trainer
from foveal.training.problem import Inputs, Problem

_MOST_TRAIN, _MOST_VAL = 20_000, 4000
_MOST_STEPS = 600
_NETWORK = "The features-only model is a small, briefly trained neural network that sees"
_NOTES = {
    "node": f"{_NETWORK} each node’s own columns, and no edges.",
    "link": f"{_NETWORK} the columns of a pair and of its two ends, and no edges.",
    "graph": f"{_NETWORK} the features of the nodes or atoms, but not how they are joined.",
}


def features_only(
    fitted: Fitted, problem: Problem, inputs: Inputs, items: Ints
) -> tuple[Tensor | None, str]:
    """Its scores for the items, and a sentence on what it is or on why there is none."""
    if fitted.settings.method == "mlp":
        return None, "This model reads the features alone."
    if fitted.encoder.is_structural and inputs.item_x is None:
        return None, "The data has no features, so there is no features-only model."
    level, note = fitted.level, _NOTES[fitted.level]
    if level == "node":
        for member in fitted.model.modules():
            if isinstance(member, MLPModel):
                return member.predict(inputs, items), note
    rng = np.random.default_rng([fitted.settings.seed, 2])
    if len(problem.train) > _MOST_TRAIN:
        note += f" It learned from {_MOST_TRAIN:,} of the training rows."
    train, val = _some(problem.train, _MOST_TRAIN, rng), _some(problem.val, _MOST_VAL, rng)
    problem = replace(problem, train=train, val=val)
    if level == "link" or fitted.encoder.is_structural:
        level, problem = "node", _as_table(problem, inputs, items)
        inputs, items = problem.inputs, len(train) + len(val) + np.arange(len(items))
    return _trained(level, problem, fitted.settings, rng).predict(inputs, items), note


def _trained(level: str, problem: Problem, settings: Settings, rng: np.random.Generator) -> Model:
    method, rows = find_method("mlp", level), len(problem.train)
    # Steps cost more than rows do, so few rows get fewer and bolder ones than in `--method mlp`.
    batch_size = min(512, max(method.defaults.batch_size, rows // 16))
    steps = -(-rows // batch_size)
    rate = method.defaults.rate * max(1, 3 / steps**0.5)
    # A fit that was asked to be brief takes about so many steps itself.
    allowed = min(_MOST_STEPS, settings.options.get("epochs", _MOST_STEPS) * max(5, steps))
    epochs = min(60, max(1, allowed // steps))
    patience = 10 if level == "node" else 25
    changes = {"batch_size": batch_size, "epochs": epochs, "patience": patience, "rate": rate}
    with seeded(settings.seed):
        model = method.build(problem.inputs.shape, problem.task, method.defaults.updated(changes))
        model.fit(problem, Trainer(rng), "features only")
    return model


def _some(rows: Ints, most: int, rng: np.random.Generator) -> Ints:
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))


def _as_table(problem: Problem, inputs: Inputs, items: Ints) -> Problem:
    """Pairs or graphs as the rows of a plain table: training, validation, then `items`."""
    rows = np.concatenate([problem.train, problem.val, items])
    parts: list[Matrix] = [] if inputs.item_x is None else [inputs.item_x[rows]]
    if inputs.ends is not None:
        first, second = (inputs.x[end] for end in inputs.ends[rows].T)
        ends = [first, second] if inputs.graph.directed else [first + second]
        parts += [*ends, first * second, abs(first - second)]
    if any(map(sparse.issparse, parts)):
        x = sparse.hstack([sparse.csr_array(part) for part in parts], format="csr")
    else:
        x = np.hstack(parts)
    table, train = Inputs(inputs.graph, x), np.arange(len(problem.train))
    val = len(train) + np.arange(len(problem.val))
    return Problem(table, problem.task, problem.y[rows], problem.weights[rows], train, val, table)
