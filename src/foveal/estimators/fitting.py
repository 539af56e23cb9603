"""From data and settings to a fitted model. This is where test labels are kept out."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from foveal.errors import InputError, listed
from foveal.estimators.encoding import Arranged, arrange, fingerprint
from foveal.estimators.fitted import Fitted, Memory
from foveal.estimators.labels import Labels
from foveal.estimators.settings import Settings
from foveal.estimators.splitting import Division, divide, strata_of
from foveal.features.checks import find_warnings
from foveal.features.encoder import FeatureEncoder
from foveal.features.targets import Targets, labelled
from foveal.features.values import as_numbers, find_column
from foveal.graph.arrays import Ints
from foveal.graph.data import Data
from foveal.graph.origin import Split
from foveal.methods.table import find_method
from foveal.training.loop import Trainer
from foveal.training.problem import Inputs, Problem
from foveal.training.progress import Progress


def fit_model(
    data: Data,
    settings: Settings,
    targets: Sequence[str] = (),
    split: Any = None,
    fold: str | None = None,
    progress: Progress | None = None,
) -> Fitted:
    progress = progress or Progress()
    method = find_method(settings.method, data.level)
    options = method.defaults.updated(settings.options)
    columns = _target_columns(data, targets)

    def infer(rows: Ints | None) -> Targets:
        asked = {"task": settings.task, "positive": settings.positive}
        return Targets.fit(data.table, columns, rows, origin=data.origin, **asked)

    def strata() -> Ints:
        return strata_of(infer(None), data.table)

    division = divide(data, labelled(data.table, columns), strata, split, fold, settings.seed)
    train, val, _ = division.split
    labels = Labels.fit(infer(np.concatenate([train, val])), data.table, train)
    encoder = _fit_encoder(data, division, columns, settings)
    warnings = find_warnings(data, labels.targets, encoder, division.split)
    for line in [*data.origin.notes, *encoder.notes, *(f"Warning: {text}" for text in warnings)]:
        progress.say(line)

    arranged = arrange(data, encoder)
    parts = Split(*(np.sort(arranged.positions(rows)) for rows in division.split))
    problem = _pose(data, division, arranged, parts, encoder, labels, settings)
    trainer = Trainer(np.random.default_rng(settings.seed), progress)
    # Layers and dropout draw from torch's global generator; the caller's own state is put back.
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        model = method.build(problem.inputs.shape, problem.task, options)
        model.fit(problem, trainer, settings.method)

    memory = Memory(fingerprint(data, arranged), parts, problem.y[parts.train])
    fitted = Fitted(data.level, settings, encoder, labels, model, memory, data.origin.options)
    views = {
        "val": replace(arranged, inputs=problem.val_inputs),
        "test": replace(arranged, inputs=replace(arranged.inputs, known=problem.inputs.known)),
    }
    record = {
        "task": labels.targets.task,
        "split": division.description,
        "rows": {part: len(rows) for part, rows in parts._asdict().items()},
        **{
            part: fitted.scored(view, data.table, getattr(division.split, part), part).metrics
            for part, view in views.items()
        },
        "remarks": model.remarks(),
        "warnings": warnings,
        "curves": [asdict(curve) for curve in trainer.curves],
    }
    return replace(fitted, record=record)


def _target_columns(data: Data, named: Sequence[str]) -> list[str]:
    columns = [find_column(data.table, name, data.origin) for name in named or data.origin.targets]
    if not columns:
        choices = f"; its columns are {listed(data.table.columns, 12)}" if data.table.width else ""
        raise InputError(f"{data.origin.name}: name the column to predict with --target{choices}")
    return columns


def _fit_encoder(
    data: Data, division: Division, targets: list[str], settings: Settings
) -> FeatureEncoder:
    seen, allowed = division.as_of(data, division.split.train)
    allowed[division.split.val] = allowed[division.split.test] = False
    exclude = [*targets, *data.origin.targets]
    if division.column is not None:
        exclude.append(division.column)
    if settings.weight is not None:
        exclude.append(find_column(data.table, settings.weight, data.origin))
    return FeatureEncoder.fit(seen, np.flatnonzero(allowed), exclude=exclude)


def _pose(
    data: Data,
    division: Division,
    arranged: Arranged,
    parts: Split,
    encoder: FeatureEncoder,
    labels: Labels,
    settings: Settings,
) -> Problem:
    """The problem that a model is set: of all the labels, those of training and validation."""
    usable = np.concatenate([parts.train, parts.val])
    y = labels.task.blank(len(data))
    y[usable] = labels.encode(data.table[arranged.order[usable]])
    task, weights = labels.weighted(settings.class_weight, y, parts.train)
    if settings.weight is not None:
        weights[usable] *= _row_weights(data, settings.weight, arranged.order[usable])
    known = None
    if data.level == "node":
        known = task.blank(len(data))
        known[parts.train] = y[parts.train]

    def inputs_until(rows: Ints) -> Inputs:
        then, _ = division.as_of(data, rows)
        return replace((arranged if then is data else arrange(then, encoder)).inputs, known=known)

    inputs = inputs_until(division.split.train)
    val_inputs = inputs if division.times is None else inputs_until(division.split.val)
    return Problem(inputs, task, y, weights, parts.train, parts.val, val_inputs)


def _row_weights(data: Data, name: str, rows: Ints) -> Tensor:
    column = data.table[find_column(data.table, name, data.origin)]
    weights = as_numbers(column, data.origin)[rows]
    wrong = rows[~(np.isfinite(weights) & (weights >= 0))]
    if len(wrong) or not weights.any():
        where = f"; see the items {listed(data.ids[wrong])}" if len(wrong) else ", and not all 0"
        raise InputError(f"{data.origin.name}: weights in {name!r} must be 0 or more{where}")
    return torch.from_numpy(weights / weights.mean()).float()
