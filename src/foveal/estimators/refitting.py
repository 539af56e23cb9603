"""Training again on every labelled row, once the scores are taken."""

from dataclasses import replace
from warnings import warn

import numpy as np

from foveal.errors import counted
from foveal.estimators.confidence import with_conformal
from foveal.estimators.fitted import Fitted
from foveal.estimators.posing import has_weight, pose
from foveal.estimators.preparing import Prepared
from foveal.estimators.splitting import Division
from foveal.estimators.torch_state import seeded
from foveal.features.classes import UNKNOWN_CLASS
from foveal.graph.data import readable
from foveal.graph.origin import Split
from foveal.training.loop import Trainer


def refitted(fitted: Fitted, prepared: Prepared, first: Trainer) -> Fitted:
    """Trained anew with the first fit's encoder, classes, choices and calibration.

    Calibration rows stay out and are scored again, so that coverage holds for the new model.
    """
    data, arranged, aside = prepared.data, prepared.arranged, prepared.aside
    labels, settings = fitted.labels, fitted.settings
    y = labels.encode(data.table, data.origin)
    usable = labels.task.labelled(y).numpy() & has_weight(data, settings.weight) & readable(data)
    rows = np.setdiff1d(np.flatnonzero(usable), aside)
    if y.ndim == 1 and (strays := int((y == UNKNOWN_CLASS).sum())):
        left_out = counted(strays, "row of a class", "rows of classes")
        warn(f"the refit leaves out {left_out} found in test rows alone", stacklevel=2)
    division = Division(Split(rows, rows[:0], aside), "every labelled row")
    problem = pose(data, division, arranged, fitted.encoder, labels, settings)
    stops = {curve.title: curve.best_epoch for curve in first.curves}
    with seeded(settings.seed):
        trainer = replace(first, curves=[], stops=stops)
        model = fitted.model.refitted(problem, trainer, settings.method)
    memory = fitted.memory._replace(
        split=arranged.split(Split(rows, aside, rows[:0])), train_labels=problem.y[problem.train]
    )
    fitted = replace(fitted, model=model, memory=memory, encoder=fitted.encoder.knowing(data, rows))
    return with_conformal(fitted, prepared, problem)
