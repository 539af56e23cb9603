"""From a trained model to a fitted one: calibration, scores, and what the report is drawn from."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from warnings import warn

import torch

from foveal.estimators.confidence import calibrated, coverage_remarks, with_conformal
from foveal.estimators.drift import profile_of
from foveal.estimators.fitted import Fitted, Memory, Scored
from foveal.estimators.page import Page
from foveal.estimators.posing import as_in_training
from foveal.estimators.preparing import Prepared
from foveal.estimators.settings import Settings
from foveal.estimators.torch_state import seeded
from foveal.features.targets import labelled
from foveal.graph.arrays import Ints
from foveal.methods.model import Model
from foveal.training.problem import Inputs
from foveal.training.run import Curve


def finished(
    prepared: Prepared, model: Model, settings: Settings, curves: Sequence[Curve]
) -> Fitted:
    data, arranged, problem = prepared.data, prepared.arranged, prepared.problem

    def scored(part: str, inputs: Inputs, items: Ints) -> Scored:
        none = torch.empty(0, problem.task.outputs)
        return Scored(part, inputs, items, model.predict(inputs, items) if len(items) else none)

    val = scored("val", problem.val_inputs, problem.val)
    labels, remarks, faults = calibrated(prepared.labels, val.scores, problem, settings)
    for fault in faults:
        warn(fault, stacklevel=2)
    parts, train_labels = arranged.split(prepared.division.split), problem.y[problem.train]
    memory = Memory(prepared.fingerprint, parts, train_labels, prepared.non_links)
    fitted = Fitted(
        data.level, settings, prepared.encoder, labels, model, memory, data.origin.options
    )
    fitted = with_conformal(fitted, prepared, problem)
    remarks += coverage_remarks(fitted)
    has_label = labelled(data.table, labels.targets.columns)[arranged.order[parts.test]]
    test_inputs = as_in_training(arranged.inputs, parts, labels.task, train_labels)
    test = scored("test", test_inputs, parts.test[has_label])

    def figures(part: Scored) -> dict[str, float]:
        y = prepared.answers[arranged.order[part.items]]
        return fitted.metrics(labels.expected(part.scores), y) if len(y) else {}

    def report() -> str:
        from foveal.estimators.reporting import gather, make_report

        held_out = [part for part in (test, val) if len(part.items)]
        with seeded(settings.seed):
            shown = held_out[0] if held_out else scored("train", problem.inputs, problem.train)
            return make_report(partial(gather, recorded, data, arranged, shown, remarks, problem))

    sizes = {"train": len(problem.train), "val": len(problem.val), "test": len(parts.test)}
    record = {
        "task": labels.targets.task,
        "split": prepared.division.description,
        "rows": sizes | ({"calibration": len(prepared.aside)} if len(prepared.aside) else {}),
        "val": figures(val),
        "test": figures(test),
        "remarks": [*model.remarks(), *remarks],
        "warnings": [*prepared.warnings, *faults],
        "curves": [asdict(curve) for curve in curves],
    }
    recorded = replace(fitted, record=record, profile=profile_of(arranged.inputs, prepared.encoder))
    return replace(recorded, report=Page(report))
