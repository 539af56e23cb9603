"""What a model may know: the one place where labels and edges are held back from it."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from foveal.errors import InputError, listed
from foveal.estimators.encoding import Arranged, arrange
from foveal.estimators.labels import Labels
from foveal.estimators.settings import Settings
from foveal.estimators.splitting import Division
from foveal.features.encoder import FeatureEncoder
from foveal.features.values import as_numbers, find_column
from foveal.graph.arrays import Ints
from foveal.graph.data import Data
from foveal.graph.links import without_pairs
from foveal.graph.origin import Split
from foveal.training.problem import Inputs, Problem
from foveal.training.tasks import Task


def fit_encoder(data: Data, division: Division, exclude: list[str]) -> FeatureEncoder:
    """Fitted without the validation and test rows, and without what came after training."""
    seen, allowed = division.as_of(data, division.split.train)
    allowed[division.split.val] = allowed[division.split.test] = False
    if division.column is not None:
        seen = replace(
            seen, origin=replace(seen.origin, ignore=(*seen.origin.ignore, division.column))
        )
    return FeatureEncoder.fit(seen, np.flatnonzero(allowed), exclude=exclude)


def as_in_training(inputs: Inputs, split: Split, task: Task, train_labels: Tensor) -> Inputs:
    """For nodes, with training labels as evidence. For links, without the held-out pairs' edges."""
    if inputs.ends is not None:
        held_out = inputs.ends[np.concatenate([split.val, split.test])]
        return replace(inputs, graph=without_pairs(inputs.graph, held_out))
    if inputs.offsets is not None:
        return inputs
    known = task.blank(len(inputs.graph))
    known[split.train] = train_labels
    return replace(inputs, known=known)


def pose(
    data: Data,
    division: Division,
    arranged: Arranged,
    encoder: FeatureEncoder,
    labels: Labels,
    settings: Settings,
) -> Problem:
    """The problem that a model is set. Its only labels are those of training and validation."""
    split = arranged.split(division.split)
    usable = np.concatenate([split.train, split.val])
    y = labels.task.blank(len(data))
    y[usable] = labels.encode(data.table, data.origin)[arranged.order[usable]]
    task, weights = labels.weighted(settings.class_weight, y, split.train)
    if settings.weight is not None:
        weights[usable] *= _row_weights(data, settings.weight, arranged.order[usable])

    def inputs_until(rows: Ints) -> Inputs:
        then, _ = division.as_of(data, rows)
        inputs = (arranged if then is data else arrange(then, encoder)).inputs
        return as_in_training(inputs, split, task, y[split.train])

    inputs = inputs_until(division.split.train)
    val_inputs = inputs if division.times is None else inputs_until(division.split.val)
    return Problem(inputs, task, y, weights, split.train, split.val, val_inputs)


def _row_weights(data: Data, name: str, rows: Ints) -> Tensor:
    column = data.table[find_column(data.table, name, data.origin)]
    weights = as_numbers(column, data.origin)[rows]
    wrong = rows[~(np.isfinite(weights) & (weights >= 0))]
    if len(wrong) or not weights.any():
        where = f"; see the items {listed(data.ids[wrong])}" if len(wrong) else ", and not all 0"
        raise InputError(f"{data.origin.name}: weights in {name!r} must be 0 or more{where}")
    return torch.from_numpy(weights / weights.mean()).float()
