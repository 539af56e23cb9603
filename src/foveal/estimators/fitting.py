"""From data and settings to a fitted model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any, NamedTuple
from warnings import warn

import numpy as np
import torch

from foveal.errors import InputError, listed
from foveal.estimators.encoding import Arranged, arrange, fingerprint
from foveal.estimators.fitted import Fitted, Memory
from foveal.estimators.labels import Labels
from foveal.estimators.links import (
    LINK,
    as_pairs,
    draw_non_links,
    listed_links,
    with_non_links,
    with_twins,
)
from foveal.estimators.posing import as_in_training, counted, fit_encoder, pose
from foveal.estimators.settings import Settings
from foveal.estimators.splitting import Division, divide, strata_of
from foveal.features.checks import find_warnings
from foveal.features.classes import UNKNOWN_CLASS
from foveal.features.encoder import FeatureEncoder
from foveal.features.targets import Targets, labelled
from foveal.features.values import find_column
from foveal.graph.arrays import Ints
from foveal.graph.data import Data
from foveal.graph.origin import Split
from foveal.graph.pair_set import PairSet
from foveal.methods.table import find_method
from foveal.training.loop import Trainer
from foveal.training.problem import Inputs
from foveal.training.progress import Progress


class _Prepared(NamedTuple):
    data: Data
    division: Division
    labels: Labels
    encoder: FeatureEncoder
    non_links: Ints | None


def fit_model(
    data: Data,
    settings: Settings,
    targets: Sequence[str] = (),
    split: Any = None,
    fold: str | None = None,
    progress: Progress | None = None,
) -> Fitted:
    progress = progress or Progress()
    if settings.task == "link":
        data, settings = as_pairs(data), replace(settings, task="binary")
    method = find_method(settings.method, data.level)
    options = method.defaults.updated(settings.options)
    data, division, labels, encoder, non_links = _prepare(data, settings, targets, split, fold)
    warnings = find_warnings(data, labels.targets, encoder, division.split)
    for line in [*data.origin.notes, *encoder.notes, *(f"Warning: {text}" for text in warnings)]:
        progress.say(line)

    arranged = arrange(data, encoder)
    problem = pose(data, division, arranged, encoder, labels, settings)
    trainer = Trainer(np.random.default_rng(settings.seed), progress)
    with _seeded(settings.seed):
        model = method.build(problem.inputs.shape, problem.task, options)
        model.fit(problem, trainer, settings.method)
    parts, train_labels = arranged.split(division.split), problem.y[problem.train]
    memory = Memory(fingerprint(data, arranged), parts, train_labels, non_links)
    fitted = Fitted(data.level, settings, encoder, labels, model, memory, data.origin.options)

    def figures(part: str, inputs: Inputs) -> dict[str, float]:
        rows, view = getattr(division.split, part), replace(arranged, inputs=inputs)
        return fitted.scored(view, data.table, data.origin, rows, part).metrics

    record = {
        "task": labels.targets.task,
        "split": division.description,
        "rows": {part: len(rows) for part, rows in parts._asdict().items()},
        "val": figures("val", problem.val_inputs),
        "test": figures("test", as_in_training(arranged.inputs, parts, labels.task, train_labels)),
        "remarks": model.remarks(),
        "warnings": warnings,
        "curves": [asdict(curve) for curve in trainer.curves],
    }
    fitted = replace(fitted, record=record)
    return _refitted(fitted, data, arranged, trainer) if settings.refit else fitted


def _refitted(fitted: Fitted, data: Data, arranged: Arranged, first: Trainer) -> Fitted:
    """Trained anew on every labelled row, with the first fit's encoder, classes and choices."""
    labels, settings = fitted.labels, fitted.settings
    y = labels.encode(data.table, data.origin)
    rows = np.flatnonzero(labels.task.labelled(y).numpy() & counted(data, settings.weight))
    if y.ndim == 1 and (strays := int((y == UNKNOWN_CLASS).sum())):
        warn(
            f"the refit leaves out {strays} rows of classes found in test rows alone", stacklevel=2
        )
    division = Division(Split(rows, rows[:0], rows[:0]), "every labelled row")
    problem = pose(data, division, arranged, fitted.encoder, labels, settings)
    stops = {curve.title: curve.best_epoch for curve in first.curves}
    with _seeded(settings.seed):
        trainer = Trainer(first.rng, first.progress, stops=stops)
        model = fitted.model.refitted(problem, trainer, settings.method)
    memory = fitted.memory._replace(
        split=arranged.split(division.split), train_labels=problem.y[problem.train]
    )
    return replace(fitted, model=model, memory=memory)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Layers and dropout draw from torch's global generator; the caller's state is put back."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def _prepare(
    data: Data, settings: Settings, targets: Sequence[str], split: Any, fold: str | None
) -> _Prepared:
    columns = [
        find_column(data.table, name, data.origin) for name in targets or data.origin.targets
    ]
    exclude = [*columns, *data.origin.targets]
    if settings.weight is not None:
        exclude.append(find_column(data.table, settings.weight, data.origin))
    links = listed_links(data, columns) if isinstance(data, PairSet) else None
    non_links = None
    if isinstance(data, PairSet) and links is not None:
        links &= counted(data, settings.weight)
        one_stratum = np.zeros(len(links), np.int64)
        division = divide(data, links, lambda: one_stratum, split, fold, settings.seed)
        non_links = draw_non_links(data, settings.seed, division)
        data, division = with_non_links(data, links, non_links), with_twins(division, len(links))
        columns, exclude = [LINK], data.table.columns
    else:
        division = _divide(data, columns, settings, split, fold)
    train, val, _ = division.split
    labels = Labels.fit(_infer(data, columns, settings, np.concatenate([train, val])), data, train)
    return _Prepared(data, division, labels, fit_encoder(data, division, exclude), non_links)


def _divide(
    data: Data, columns: list[str], settings: Settings, split: Any, fold: str | None
) -> Division:
    if not columns:
        choices = f"; its columns are {listed(data.table.columns, 12)}" if data.table.width else ""
        raise InputError(f"{data.origin.name}: name the column to predict with --target{choices}")

    def strata() -> Ints:
        return strata_of(_infer(data, columns, settings, None), data)

    usable = labelled(data.table, columns) & counted(data, settings.weight)
    return divide(data, usable, strata, split, fold, settings.seed)


def _infer(data: Data, columns: list[str], settings: Settings, rows: Ints | None) -> Targets:
    task, positive = settings.task, settings.positive
    return Targets.fit(data.table, columns, rows, task=task, positive=positive, origin=data.origin)
