"""Gathers the plain records from which `reports` draws a fit's `report.html`."""

import os
import platform
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import PurePath
from typing import Any
from warnings import warn

import numpy as np

from foveal.estimators.encoding import Arranged
from foveal.estimators.fitted import Fitted, Scored
from foveal.estimators.labels import Labels
from foveal.estimators.reporting_baseline import features_only
from foveal.estimators.reporting_examples import examples
from foveal.graph.arrays import Floats
from foveal.graph.data import Data, graph_of
from foveal.reports.records import Answers, Outcomes, Report
from foveal.reports.report import failure_page, report_page
from foveal.reports.text import file_name
from foveal.training.calibration import Calibration
from foveal.training.problem import Problem


def make_report(gathered: Callable[[], Report]) -> str:
    try:
        return report_page(gathered())
    except Exception as error:  # The model is saved after this, and is worth more than its report.
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        warn(f"the report could not be drawn ({cause}); the model is unharmed", stacklevel=2)
        return failure_page(cause)


def gather(
    fitted: Fitted,
    data: Data,
    arranged: Arranged,
    scored: Scored,
    on_confidence: Sequence[str],
    problem: Problem,
) -> Report:
    """`fitted.record` is complete, and `on_confidence` are some of its remarks."""
    labels, targets = fitted.labels, fitted.labels.targets
    (part, inputs, items, scores), view = scored, replace(arranged, inputs=scored.inputs)
    truth = targets.encode(data.table, data.origin)[arranged.order[items]]
    model = _answers(labels, labels.expected(scores), truth, fitted.record.get(part))

    # The calibration and the threshold were chosen for the model, and would only hinder a rival.
    plain = replace(labels, calibration=Calibration(), threshold=None)
    prior = plain.expected(problem.task.scores_for(problem.prior[None]))
    guess = _answers(plain, np.broadcast_to(prior, (len(items), prior.shape[1])), truth)
    rival, note = features_only(fitted, problem, inputs, items)
    features = None if rival is None else _answers(plain, plain.expected(rival), truth)
    classes = [str(name) for name in targets.classes[0]] if truth.ndim == 1 else []
    outcomes = Outcomes(targets.task, targets.names, classes, truth, model, guess, features)

    mistakes, sample = examples(fitted, data, view, items, outcomes)
    noun = "molecule" if inputs.smiles is not None else fitted.level.replace("link", "pair")
    record = dict(fitted.record)
    record["split"], *record["warnings"] = _placeless([record["split"], *record["warnings"]], data)
    return Report(
        file_name(data.origin.name),
        noun,
        part,
        outcomes,
        record,
        note,
        _placeless([*data.origin.notes, *fitted.encoder.notes], data),
        mistakes,
        sample,
        _sizes(data, noun),
        _settings(fitted),
        _options(fitted),
        _versions(noun == "molecule"),
        fitted.memory.non_links is not None,
        on_confidence,
    )


def _answers(
    labels: Labels, expected: Floats, truth: np.ndarray, metrics: Mapping[str, float] | None = None
) -> Answers:
    metrics, task = metrics or labels.metrics(expected, truth), labels.targets.task
    if task == "regression":
        return Answers(expected, expected, metrics)
    picks = labels.picks(expected)
    if task == "multilabel":
        return Answers(np.column_stack(picks), expected, metrics)
    chosen = np.ones_like(picks[0]) if expected.shape[1] == 2 else picks[0]
    return Answers(picks[0], expected[np.arange(len(truth)), chosen], metrics)


def _placeless(lines: Iterable[str], data: Data) -> list[str]:
    """Messages name files by their paths, and the data's folder is no reader's business."""
    folder = PurePath(data.origin.name).parent
    is_telling = folder.is_absolute() and bool(folder.name)
    return [line.replace(f"{folder}{os.sep}", "") if is_telling else line for line in lines]


def _sizes(data: Data, noun: str) -> dict[str, int]:
    graph = graph_of(data)
    node, edge = ("atom", "bond") if noun == "molecule" else ("node", "edge")
    return {noun: len(data), node: len(graph), edge: graph.num_edges}


def _settings(fitted: Fitted) -> dict[str, Any]:
    """What the user asked for, whether or not that was by default."""
    settings = fitted.settings
    asked = {**settings.lasting(), "task": fitted.labels.targets.task, **settings.options}
    del asked["options"]
    return {
        name: value
        for name, value in asked.items()
        if value is not None and not (name == "refit" and not value)
    }


def _options(fitted: Fitted) -> dict[str, Mapping[str, Any]]:
    members = fitted.model.plan().get("members", ())
    named = {one["name"]: one["options"] for one in members if {"name", "options"} <= set(one)}
    return named or {fitted.settings.method: fitted.model.options.to_json()}


@cache
def _versions(is_molecular: bool) -> dict[str, str]:
    modules = {"PyTorch": "torch", "NumPy": "numpy", "Polars": "polars", "scikit-learn": "sklearn"}
    modules |= {"RDKit": "rdkit"} if is_molecular else {}
    found = {name: sys.modules.get(module) for name, module in modules.items()}
    return {"Foveal": version("foveal"), "Python": platform.python_version()} | {
        name: str(module.__version__) for name, module in found.items() if module
    }
