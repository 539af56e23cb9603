"""Integrated gradients (Sundararajan et al. 2017), with more steps where the path is steep."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

TOLERANCE = 0.01
"""The most that attributions may miss, as a share of the score's change or of `_LEAST_CHANGE`."""
MOST_STEPS = 96
_LEAST_CHANGE = 0.1
MOST_KEPT = 2**20
"""For inputs of more numbers, each step's gradient is computed again rather than kept."""
# LayerNorm ignores scale, so most of the change comes just after a baseline of zeros.
_KNOTS = (0.0, 1 / 256, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 1.0)


class _Point(NamedTuple):
    value: float
    slope: float
    gradients: Sequence[Tensor]


def integrated_gradients(
    score: Callable[..., Tensor],
    inputs: Sequence[Tensor],
    baselines: Sequence[Tensor] | None = None,
) -> tuple[float, list[Tensor]]:
    """The score of the baselines (zeros by default), and attributions shaped as the inputs.

    `score(*inputs)` is a scalar; for a model's output, `scores @ reasons.contrast(task, output)`.
    The attributions add up to the change in it within `TOLERANCE`, unless `MOST_STEPS` ran out.
    """
    starts = [torch.zeros_like(one) for one in inputs] if baselines is None else baselines
    base, gradients = mean_gradients(score, inputs, starts)
    moves = zip(inputs, starts, gradients, strict=True)
    return base, [(end - start).detach() * gradient for end, start, gradient in moves]


def mean_gradients(
    score: Callable[..., Tensor],
    inputs: Sequence[Tensor],
    baselines: Sequence[Tensor] | None = None,
    *,
    stacked: bool = False,
) -> tuple[float, list[Tensor]]:
    """The score of the baselines, and its mean gradient on the straight path to the inputs.

    With `stacked`, `score` takes many steps at once, along a new first dimension.
    """
    starts = [torch.zeros_like(one) for one in inputs] if baselines is None else baselines
    moves = [(end - start).detach() for end, start in zip(inputs, starts, strict=True)]
    visit = partial(_visit, score, starts, moves, stacked=stacked)
    points: dict[float, _Point] = {}
    knots, keeps = list(_KNOTS), sum(move.numel() for move in moves) <= MOST_KEPT
    while True:
        rules = [_rule(*ends) for ends in pairwise(knots)]
        new = sorted({0.0, *(step for rule in rules for step in rule), *knots} - points.keys())
        for steps in [new] if stacked and keeps else [[step] for step in new]:
            for step, point in zip(steps, visit(steps), strict=True):
                points[step] = point if keeps else point._replace(gradients=())
        # Each stretch's true change is known, so its error is too.
        changes = np.diff([points[knot].value for knot in knots])
        errors = abs(changes - [sum(w * points[at].slope for at, w in r.items()) for r in rules])
        allowed = TOLERANCE * max(abs(changes.sum()), _LEAST_CHANGE)
        worst = np.argsort(-errors, kind="stable")[: (MOST_STEPS - len(points)) // 2]
        worst = worst[errors[worst] > max(allowed / len(errors), errors.max() / 4)]
        if errors.sum() <= allowed or not len(worst):
            break
        knots = sorted(knots + [(knots[at] + knots[at + 1]) / 2 for at in worst])
    means = [torch.zeros_like(move) for move in moves]
    weights: dict[float, float] = {}
    for step, weight in (term for rule in rules for term in rule.items()):
        weights[step] = weights.get(step, 0.0) + weight
    for step, weight in weights.items():
        point = points[step] if keeps else visit([step])[0]
        for mean, gradient in zip(means, point.gradients, strict=True):
            mean.add_(gradient, alpha=weight)
    return points[0.0].value, means


def mean_slope(function: Callable[[Tensor], Tensor], start: Tensor, end: Tensor) -> Tensor:
    """`mean_gradients` in closed form, for a function that acts on each entry alone."""
    low, move = start.double(), end.double() - start.double()
    move = move.where(move.abs() > 1e-9, 1e-9)
    return ((function(low + move) - function(low)) / move).to(end.dtype)


def _rule(start: float, end: float) -> dict[float, float]:
    """Simpson's steps and weights. The baseline's own gradient may be infinite, and is not used."""
    middle, length = (start + end) / 2, end - start
    if start == 0:
        return {middle: length}
    return {start: length / 6, middle: length * 4 / 6, end: length / 6}


@torch.enable_grad()
def _visit(
    score: Callable[..., Tensor],
    starts: Sequence[Tensor],
    moves: Sequence[Tensor],
    steps: list[float],
    stacked: bool,
) -> list[_Point]:
    places = [
        (start.detach() + move.new_tensor(steps).view(-1, *[1] * move.ndim) * move).requires_grad_()
        for start, move in zip(starts, moves, strict=True)
    ]
    values = score(*(places if stacked else (place[0] for place in places))).reshape(len(steps))
    gradients: Sequence[Tensor] = [torch.zeros_like(place) for place in places]
    if values.requires_grad:
        gradients = torch.autograd.grad(values.sum(), places, materialize_grads=True)
    pairs = zip(gradients, moves, strict=True)
    slopes = sum(g.reshape(len(steps), move.numel()) @ move.flatten() for g, move in pairs)
    each = zip(*(gradient.unbind() for gradient in gradients), strict=True)
    return list(map(_Point, values.tolist(), torch.as_tensor(slopes).tolist(), each))
