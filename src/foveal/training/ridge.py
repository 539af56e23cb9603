"""A linear model on fixed features, with its penalty chosen on held-out rows."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from foveal.graph.arrays import Floats, Ints, Matrix
from foveal.training.problem import Problem
from foveal.training.tasks import Regression

_PENALTIES = np.array([0.01, 0.05, 0.25, 1.0], np.float32)
_FOLDS = 5
_ENOUGH_VALIDATION = 300
_MOST_STEPS = 100
_TOLERANCE = 0.03


class Linear(NamedTuple):
    """Scores are `features @ weight + bias`."""

    weight: Tensor
    bias: Tensor
    error: float
    """The mean squared error on held-out rows."""


def fit_ridge(features: Matrix, rows: Ints, problem: Problem, seed: int) -> Linear:
    """`features` has a row, of about unit length, for each of `rows`; those of training are fitted.

    Where validation rows are few, training rows are held out in turn as well.
    """
    trains, task = np.isin(rows, problem.train), problem.task
    ideal = task.ideal(problem.y[rows]).nan_to_num().numpy()
    weights = (task.cell_weights(problem.y[rows]) * problem.weights[rows, None]).numpy()
    prior = (ideal * weights)[trains].sum(0) / np.maximum(weights[trains].sum(0), 1e-12)
    targets = ideal - prior
    folds = _FOLDS if (~trains).sum() < _ENOUGH_VALIDATION else 0
    # Fit 0 reads every training row, and fit f leaves out those whose turn is f.
    turns = trains * (np.random.default_rng(seed).permutation(len(rows)) % _FOLDS + 1) * bool(folds)
    held_out = np.flatnonzero(~trains | (turns > 0))
    reads = trains[:, None] & (
        (turns[:, None] != np.arange(folds + 1)) | (np.arange(folds + 1) == 0)
    )

    masks = (reads[:, :, None] * weights[:, None]).reshape(len(rows), -1)
    each_fit, best = np.tile(targets, folds + 1), None
    for penalty in _PENALTIES[::-1]:
        solved = solve_ridge(features, each_fit, masks, float(penalty))
        fitted = (features @ solved).reshape(len(rows), folds + 1, -1)[held_out, turns[held_out]]
        squares = (fitted - targets[held_out]) ** 2 * weights[held_out]
        error = float(squares.sum() / max(weights[held_out].sum(), 1e-12))
        if best is not None and error >= best[0]:
            break
        best = error, solved[:, : task.outputs], fitted
    assert best is not None
    error, weight, fitted = best
    scale, bias = _link(torch.from_numpy(fitted), torch.from_numpy(prior), rows[held_out], problem)
    return Linear(torch.from_numpy(weight) * scale, bias, error)


def solve_ridge(features: Matrix, targets: Floats, weights: Floats, penalty: float) -> Floats:
    """Each column's `argmin Σ weight (features @ w − target)² + penalty |w|²`, by conjugate
    gradients."""
    residual = features.T @ (weights * targets)
    solved, direction = np.zeros_like(residual), residual.copy()
    size = _dots(residual, residual)
    for _step in range(_MOST_STEPS):
        image = features.T @ (weights * (features @ direction)) + penalty * direction
        length = size / np.maximum(_dots(direction, image), 1e-30)
        solved += length * direction
        residual -= length * image
        before, size = size, _dots(residual, residual)
        # The error in `solved` is at most the residual over the penalty.
        if (size <= (_TOLERANCE * penalty) ** 2 * _dots(solved, solved)).all():
            break
        direction *= size / np.maximum(before, 1e-30)
        direction += residual
    return solved


def _dots(left: Floats, right: Floats) -> Floats:
    return np.einsum("ij,ij->j", left, right)


def _link(fitted: Tensor, prior: Tensor, rows: Ints, problem: Problem) -> tuple[float, Tensor]:
    """The scale and bias that best turn held-out departures from the mean label into scores."""
    task = problem.task
    if isinstance(task, Regression):
        return 1.0, prior
    bias = task.scores_for(prior.clamp(1e-4, 1 - 1e-4))
    scales = np.geomspace(1, 16, 17).tolist()
    return min(scales, key=lambda scale: float(problem.loss(bias + scale * fitted, rows))), bias
