"""A search for options. Trials are given a `Problem`, which holds no test label."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from foveal.errors import InputError, missing_extra
from foveal.estimators.confidence import check_confidence
from foveal.estimators.fitted import Fitted
from foveal.estimators.fitting import fit_prepared, trained
from foveal.estimators.preparing import Prepared
from foveal.estimators.settings import Settings
from foveal.studies.tune_space import first_trials, space_of, suggest
from foveal.training.loop import Curve, Trainer
from foveal.training.progress import Progress

try:
    import optuna
except ImportError as error:
    raise missing_extra("tune", "foveal tune") from error
from optuna.trial import TrialState

from foveal.studies.tune_journal import open_study

_RANDOM_TRIALS = 8
_CHECKPOINTS = frozenset(2**power for power in range(2, 20))


class _OutOfTimeError(Exception):
    pass


def tune(
    prepared: Prepared,
    settings: Settings,
    journal: Path,
    trials: int | None,
    seconds: float | None,
    progress: Progress,
) -> Fitted:
    """`trials` counts those in the journal too; `seconds` is for this run alone."""
    level, problem = prepared.data.level, prepared.problem
    if not len(problem.val):
        raise InputError("tune judges trials on validation rows; choose a --split that has some")
    check_confidence(prepared, settings)
    space = space_of(level, problem, settings)
    methods, (listed, are_all) = list(space), first_trials(space)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = open_study(journal, prepared, settings)
    deadline = time.monotonic() + (math.inf if seconds is None else seconds)

    def count(*states: TrialState) -> int:
        return len(study.get_trials(deepcopy=False, states=states))

    if done := count(TrialState.COMPLETE, TrialState.PRUNED):
        progress.say(f"Resuming after {done} trials from {journal}")
    most = min(trials or math.inf, len(listed) if are_all else math.inf)
    while done < most and not (done and time.monotonic() > deadline):
        # Seeded anew for each trial, so that a search goes the same way if it is interrupted.
        seed = int(np.random.default_rng([settings.seed, done]).integers(2**31))
        study.sampler = optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed)
        if done < len(listed) and not count(TrialState.WAITING):
            study.enqueue_trial(listed[done])
        trial = study.ask()
        method = trial.suggest_categorical("method", methods)
        changes = suggest(trial, method, space[method])
        trial.set_user_attr("changes", changes)
        watch = _watcher(trial, methods.index(method), deadline if done else math.inf)
        try:
            merit = _merit(prepared, _with(settings, method, changes), progress, watch)
            study.tell(trial, merit)
            outcome = f"merit {merit:.4f}"
        except _OutOfTimeError:
            study.tell(trial, state=TrialState.FAIL)
            break
        except (optuna.TrialPruned, InputError) as reason:
            # An InputError here is a trial that diverged, or a method that refuses the data.
            outcome = str(reason) or "pruned"
            trial.set_user_attr("outcome", outcome)
            study.tell(trial, state=TrialState.PRUNED)
        done += 1
        progress.say(f"Trial {done}: {_described(method, changes)}: {outcome}")

    if not count(TrialState.COMPLETE):
        cause = study.get_trials(states=[TrialState.PRUNED])[0].user_attrs["outcome"]
        raise InputError(f"no trial could be finished: {cause}")
    best = study.best_trial
    method, changes = best.params["method"], best.user_attrs["changes"]
    # For whole graphs, `auto` hands the options to `recurrent`, and its blend is then kept.
    kept = settings.method if level == "graph" else method
    fitted = fit_prepared(prepared, _with(settings, kept, changes), progress)
    pruned = count(TrialState.PRUNED)
    fitted.record["tune"] = {"trials": done, "pruned": pruned, "merit": best.value, "best": changes}
    fitted.record["remarks"].append(
        f"Best of {done} trials ({pruned} stopped early): {_described(method, changes)}"
    )
    return fitted


def _merit(
    prepared: Prepared, settings: Settings, progress: Progress, watch: Callable[[Curve], None]
) -> float:
    problem, quiet = prepared.problem, replace(progress, bars_only=True)
    trainer = Trainer(np.random.default_rng(settings.seed), quiet, watch=watch)
    model = trained(prepared.data.level, problem, settings, trainer)
    merit = problem.merit(lambda rows: model.predict(problem.val_inputs, rows))
    if merit is None or not math.isfinite(merit):
        raise InputError("its validation scores are not finite")
    return merit


def _watcher(trial: optuna.Trial, method: int, deadline: float) -> Callable[[Curve], None]:
    titles: dict[str, int] = {}

    def watch(curve: Curve) -> None:
        if time.monotonic() > deadline:
            raise _OutOfTimeError
        if len(curve.merits) in _CHECKPOINTS:
            # Methods, and a method's runs, learn at their own pace; each has steps of its own.
            run = titles.setdefault(curve.title, len(titles))
            trial.report(max(curve.merits), (method * 1000 + run) * 2**20 + len(curve.merits))
            if trial.should_prune():
                raise optuna.TrialPruned

    return watch


def _with(settings: Settings, method: str, changes: dict[str, Any]) -> Settings:
    return replace(settings, method=method, options={**settings.options, **changes})


def _described(method: str, changes: dict[str, Any]) -> str:
    options = ", ".join(f"{name} = {value}" for name, value in changes.items())
    return f"{method} with {options or 'its defaults'}"
