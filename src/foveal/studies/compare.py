"""Several methods on the same splits."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from foveal.errors import InputError, unknown
from foveal.estimators.fitting import fit_prepared
from foveal.estimators.preparing import Prepared, Question
from foveal.estimators.scores import spread
from foveal.estimators.splitting import Division
from foveal.methods.table import METHODS, find_method
from foveal.training.progress import Progress

_NO_BASELINES = ("field", "recurrent", "grarf", "drgnn")
_SCORES = {
    "binary": ("roc_auc", "accuracy", "f1", "average_precision", "calibration_error"),
    "multiclass": ("accuracy", "macro_f1", "calibration_error"),
    "multilabel": ("roc_auc", "micro_f1", "accuracy", "average_precision", "calibration_error"),
    "regression": ("rmse", "mae", "r2"),
}
_ERRORS = ("rmse", "mae", "calibration_error")


@dataclass
class _Entrant:
    method: str
    runs: list[dict[str, float]] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    weights: list[int] = field(default_factory=list)
    error: str | None = None


def compare(
    question: Question,
    splits: Sequence[tuple[Division, int]],
    methods: Sequence[str] = (),
    metric: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Test scores on each split, with its seed. Differences are from the first method that runs."""
    level, progress = question.data.level, progress or Progress()
    names = methods or [name for name in METHODS[level] if name not in _NO_BASELINES]
    entrants = [_Entrant(name) for name in dict.fromkeys(names)]
    for name in names:
        find_method(name, level).defaults.updated(question.settings.options)
    for number, (division, seed) in enumerate(splits, 1):
        if not question.usable[division.split.test].any():
            raise InputError("compare needs labelled test rows; choose a --split that has some")
        prepared = question.prepare(division, seed)
        if number == 1:
            choices = _SCORES[prepared.labels.targets.task]
            if metric is not None and metric not in choices:
                raise unknown("score", metric, choices, "--metric")
            prepared.announce(progress)
        for entrant in entrants:
            if entrant.error is None:
                _run(entrant, question, prepared, seed, progress.visible)
                outcome = entrant.error or f"{entrant.seconds[-1]:.1f} s"
                progress.say(f"Split {number} of {len(splits)}, {entrant.method}: {outcome}")

    first = next((entrant for entrant in entrants if entrant.error is None), None)
    if first is None:
        raise InputError(f"no method could be fitted; {entrants[0].method}: {entrants[0].error}")
    defined = [name for name in choices if all(name in run for run in first.runs)]
    metric = metric or defined[0]
    if metric not in defined:
        raise InputError(f"the test rows are too alike to define {metric}; choose another --metric")
    return {
        "metric": metric,
        "higher_is_better": metric not in _ERRORS,
        "reference": first.method,
        "splits": [{"split": division.description, "seed": seed} for division, seed in splits],
        "methods": [_row(entrant, first, metric) for entrant in entrants],
    }


def _run(entrant: _Entrant, question: Question, prepared: Prepared, seed: int, shown: bool) -> None:
    settings = replace(question.settings, method=entrant.method, seed=seed)
    start = time.perf_counter()
    try:
        fitted = fit_prepared(prepared, settings, Progress(shown, bars_only=True))
    except InputError as refusal:
        entrant.error = str(refusal)
        return
    entrant.seconds.append(time.perf_counter() - start)
    entrant.runs.append(fitted.record["test"])
    # Not `parameters()`, as trees keep their numbers in buffers.
    entrant.weights.append(sum(one.numel() for one in fitted.model.state_dict().values()))


def _row(entrant: _Entrant, first: _Entrant, metric: str) -> dict[str, Any]:
    if entrant.error is not None:
        return {"method": entrant.method, "error": entrant.error}
    scores = [run[metric] for run in entrant.runs]
    # Rounded, so that a tie is not shown as a difference of 1e-16.
    gaps = [
        float(f"{score:.12g}") - float(f"{run[metric]:.12g}")
        for score, run in zip(scores, first.runs, strict=True)
    ]
    return {
        "method": entrant.method,
        "score": float(np.mean(scores)),
        "spread": spread(scores),
        "difference": float(np.mean(gaps)),
        "difference_spread": spread(gaps),
        # Medians, as a first run also pays for imports and compiling.
        "seconds": float(np.median(entrant.seconds)),
        "weights": int(np.median(entrant.weights)),
        "runs": entrant.runs,
    }
