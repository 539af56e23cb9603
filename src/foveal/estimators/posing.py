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
from foveal.estimators.weighting import class_weights
from foveal.features.encoder import FeatureEncoder
from foveal.features.values import as_numbers, column_of
from foveal.graph.arrays import Bools, Ints
from foveal.graph.data import Data
from foveal.graph.links import without_pairs
from foveal.graph.origin import Split
from foveal.graph.pair_set import PairSet
from foveal.training.problem import Inputs, Problem
from foveal.training.tasks import MultiLabel, Task


def fit_encoder(data: Data, division: Division, exclude: list[str]) -> FeatureEncoder:
    """Fitted without the validation and test rows, and without what came after training."""
    train, val, test = division.split
    seen, timeline = division.data_by(data, train), division.timeline
    allowed = np.ones(len(data), bool) if timeline is None else timeline.items_by(train)
    allowed[val] = allowed[test] = False
    if timeline is not None and isinstance(seen, PairSet):
        seen = replace(seen, graph=seen.graph.subgraph(np.flatnonzero(timeline.nodes_by(train))))
    origin = replace(seen.origin, ignore=seen.origin.ignore + division.columns)
    return FeatureEncoder.fit(
        replace(seen, origin=origin), np.flatnonzero(allowed), exclude=exclude, first=train
    )


def as_in_training(inputs: Inputs, split: Split, task: Task, train_labels: Tensor) -> Inputs:
    """For nodes, with training labels as evidence. For links, without the held-out pairs' edges."""
    if inputs.ends is not None:
        rows = np.concatenate([split.val, split.test])
        # Sampled non-links come last. They may be absent, and have no edge to hide.
        held_out = inputs.ends[rows[rows < len(inputs.ends)]]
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
    task, weights = labels.task, torch.ones(len(y))
    balance = class_weights(labels, settings.class_weight, y[split.train])
    if isinstance(task, MultiLabel):
        task = MultiLabel(task.outputs, balance)
    elif balance is not None:
        weights = balance[y.clamp(min=0)]
    if settings.weight is not None:
        weights[usable] *= _row_weights(data, settings.weight, arranged.order[usable])

    def inputs_until(rows: Ints) -> Inputs:
        then = division.data_by(data, rows)
        inputs = (arranged if then is data else arrange(then, encoder)).inputs
        return as_in_training(inputs, split, task, y[split.train])

    inputs = inputs_until(division.split.train)
    val_inputs = inputs if division.timeline is None else inputs_until(division.split.val)
    return Problem(inputs, task, y, weights, split.train, split.val, val_inputs)


def has_weight(data: Data, weight: str | None) -> Bools:
    """A row of weight 0 counts as unlabelled, so that its label is no evidence either."""
    if weight is None:
        return np.ones(len(data), bool)
    return as_numbers(column_of(data.table, weight, data.origin), data.origin) != 0


def _row_weights(data: Data, name: str, rows: Ints) -> Tensor:
    column = column_of(data.table, name, data.origin)
    weights = as_numbers(column, data.origin)[rows]
    wrong = rows[~(np.isfinite(weights) & (weights >= 0))]
    if len(wrong):
        raise InputError(
            f"{data.origin.name}: weights in {name!r} must be 0 or more; "
            f"see the items {listed(data.ids[wrong])}"
        )
    return torch.from_numpy(weights / weights.mean()).float()
