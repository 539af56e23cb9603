"""From data and settings to a fitted model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from foveal.errors import InputError
from foveal.estimators.confidence import (
    check_confidence,
)
from foveal.estimators.course import Course, Scores, course_of
from foveal.estimators.finishing import finished
from foveal.estimators.fitted import Fitted
from foveal.estimators.preparing import Prepared
from foveal.estimators.refitting import refitted
from foveal.estimators.settings import Settings
from foveal.estimators.torch_state import seeded
from foveal.graph.data import Data
from foveal.graph.devices import find_device, within_memory
from foveal.methods.ensemble import Ensemble
from foveal.methods.model import Model
from foveal.methods.resuming import fit_once
from foveal.methods.table import find_method
from foveal.training.checkpoint import Checkpoint
from foveal.training.loop import Trainer
from foveal.training.problem import Problem
from foveal.training.progress import Progress
from foveal.training.team import Team


def fit_model(
    data: Data,
    settings: Settings,
    targets: Sequence[str] = (),
    split: Any = None,
    fold: str | None = None,
    progress: Progress | None = None,
    *,
    with_test: bool = True,
    team: Team | None = None,
    checkpoint: Checkpoint | None = None,
) -> Fitted:
    course = course_of(data, settings, targets, split, fold, with_test=with_test)
    progress, checkpoint = progress or Progress(), checkpoint or Checkpoint()
    prepared, quiet = course.begun(progress), replace(progress, bars_only=True)
    if settings.device != "cpu":
        progress.say(f"Device: {find_device(settings.device)}")
    score = partial(fold_score, course, progress=quiet, team=team, checkpoint=checkpoint)
    with checkpoint.opened(course.identity(prepared)):
        scores = course.fold_scores(score, checkpoint, progress)
        fitted = fit_prepared(prepared, course.settings, progress, team, checkpoint)
    return course.recorded(fitted, scores)


def fold_score(
    course: Course,
    number: int,
    progress: Progress | None = None,
    team: Team | None = None,
    checkpoint: Checkpoint | None = None,
) -> Scores:
    prepared, settings = course.splits[number], replace(course.settings, refit=False)
    _check_fold(number, prepared, settings)
    return fit_prepared(prepared, settings, progress or Progress(), team, checkpoint).record["test"]


def fit_prepared(
    prepared: Prepared,
    settings: Settings,
    progress: Progress,
    team: Team | None = None,
    checkpoint: Checkpoint | None = None,
) -> Fitted:
    check_confidence(prepared, settings)
    data, problem = prepared.data, prepared.problem
    rng, checkpoint = np.random.default_rng(settings.seed), checkpoint or Checkpoint()
    trainer = Trainer(rng, progress, team=team or Team(), checkpoint=checkpoint)
    model = trained(data.level, problem, settings, trainer)
    fitted = finished(prepared, model, settings, trainer.curves)
    return refitted(fitted, prepared, trainer) if settings.refit else fitted


def trained(level: str, problem: Problem, settings: Settings, trainer: Trainer) -> Model:
    method = find_method(settings.method, level)
    options = method.defaults.updated(settings.options)
    with seeded(settings.seed):
        model = method.build(problem.inputs.shape, problem.task, options)
        with within_memory(device := find_device(settings.device), model.smaller):
            model.place(device)
        if isinstance(model, Ensemble):
            # Its members are fitted once each; the blend is made anew, with what the report needs.
            model.fit(problem, trainer, settings.method)
        else:
            fit_once(model, problem, trainer, settings.method)
    return model


def _check_fold(number: int, prepared: Prepared, settings: Settings) -> None:
    """The whole fit has passed this check, so a fold can only lack rows."""
    try:
        check_confidence(prepared, settings)
    except InputError as lack:
        flags = [flag for flag in settings.cuts if flag != "--threshold"]
        flags += ["--coverage"] * (settings.coverage is not None)
        raise InputError(
            f"fold {number}: its {len(prepared.division.split.val)} validation rows are too few "
            f"for {' and '.join(flags)}; ask for less, or drop --cv"
        ) from lack
