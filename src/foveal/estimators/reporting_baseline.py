"""The report's features-only model: `auto`'s own, or an `mlp` on the fit's rows."""

from dataclasses import replace

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from foveal.estimators.fitted import Fitted
from foveal.estimators.torch_state import seeded
from foveal.graph.arrays import Ints, Matrix, at_most
from foveal.methods.auto import AutoModel
from foveal.methods.model import Model
from foveal.methods.table import find_method
from foveal.training.loop import Trainer, batched
from foveal.training.problem import Inputs, Problem

_MOST_TRAIN, _MOST_VAL = 20_000, 4000
_FEWEST_EPOCHS, _FEWEST_STEPS = 30, 600
_KINDS = {"mlp": "a small neural network", "trees": "boosted trees"}
_SEES = {
    "node": "each node’s own columns, and no edges",
    "link": "the columns of a pair and of its two ends, and no edges",
    "graph": "the features of the nodes or atoms, but not which is joined to which",
    "table": "each graph’s own columns, and nothing of its nodes or edges",
}


def features_only(
    fitted: Fitted, problem: Problem, inputs: Inputs, items: Ints
) -> tuple[Tensor | None, str]:
    """Its scores for the items, and a sentence on what it is or on why there is none."""
    if fitted.settings.method == "mlp":
        return None, "This model reads the features alone."
    if fitted.encoder.is_structural and inputs.item_x is None:
        return None, "The data has no features, so there is no features-only model."
    if isinstance(fitted.model, AutoModel) and (members := fitted.model.table_only):
        parts = [share * model.predict(inputs, items) for _, share, model in members]
        return torch.stack(parts).sum(0), _note([method for method, *_ in members], "node")
    level = "table" if fitted.level == "graph" and fitted.encoder.is_structural else fitted.level
    rng, note = np.random.default_rng([fitted.settings.seed, 2]), _note(["mlp"], level)
    if len(problem.train) > _MOST_TRAIN:
        note += f" It learned from {_MOST_TRAIN:,} of the training rows."
    train, val = at_most(problem.train, _MOST_TRAIN, rng), at_most(problem.val, _MOST_VAL, rng)
    problem, trainer = replace(problem, train=train, val=val), Trainer(rng)
    if level in ("node", "graph"):
        model = _trained(fitted, level, problem, trainer)
        scores = model.predict(inputs, items)
    else:
        rows = np.concatenate([train, val])
        table, y, weights = _as_table(inputs, rows), problem.y[rows], problem.weights[rows]
        train, val = np.arange(len(train)), np.arange(len(train), len(rows))
        problem = Problem(table, problem.task, y, weights, train, val, table)
        model = _trained(fitted, "node", problem, trainer)
        scores = batched(
            lambda some: model.predict(_as_table(inputs, some), np.arange(len(some))), _MOST_TRAIN
        )(items)
    if len(val) and trainer.curves[0].best_epoch > 0.9 * model.options.epochs:
        note += " It was still improving when its training ended, so the features may hold more."
    return scores, note


def _note(methods: list[str], level: str) -> str:
    kinds = " blended with ".join(_KINDS[method] for method in methods)
    return f"The features-only model, {kinds}, sees {_SEES[level]}."


def _trained(fitted: Fitted, level: str, problem: Problem, trainer: Trainer) -> Model:
    """It may pass over the rows as often as the fit did, so its cost keeps in proportion."""
    method, rows, settings = find_method("mlp", level), len(problem.train), fitted.settings
    usual = method.defaults
    # Steps cost more than rows do, so many rows get fewer and bolder ones than in `--method mlp`.
    size = min(512, rows // 48)
    changes = {"batch_size": size, "rate": usual.rate * (size / usual.batch_size) ** 0.5}
    changes = changes if size > usual.batch_size else {}
    steps = max(5, rows // max(size, usual.batch_size))
    spent = sum(len(curve["losses"]) for curve in fitted.record["curves"])
    least = settings.options.get("epochs", max(_FEWEST_EPOCHS, _FEWEST_STEPS // steps))
    options = usual.updated(changes | {"epochs": min(usual.epochs, max(least, spent))})
    with seeded(settings.seed):
        model = method.build(problem.inputs.shape, problem.task, options)
        model.fit(problem, trainer, "features only")
    return model


def _as_table(inputs: Inputs, rows: Ints) -> Inputs:
    """Pairs or graphs as the rows of a plain table."""
    parts: list[Matrix] = [] if inputs.item_x is None else [inputs.item_x[rows]]
    if inputs.ends is not None:
        first, second = (inputs.x[end] for end in inputs.ends[rows].T)
        ends = [first, second] if inputs.graph.directed else [first + second]
        parts += [*ends, first * second, abs(first - second)]
    if any(map(sparse.issparse, parts)):
        blocks = [sparse.csr_array(part) for part in parts]
        return Inputs(inputs.graph, sparse.hstack(blocks, format="csr"))
    return Inputs(inputs.graph, np.hstack(parts))
