"""Temperature scaling (Guo et al. 2017), which also undoes the pull of class weights."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from foveal.training.tasks import MultiLabel, Task

# Standard deviations of the priors that hold a fit on few rows near no change: for what all
# targets share, and for what each has of its own.
_SHARED, _OWN = 0.5, 0.25
_MOST_CELLS = 400_000


@dataclass(frozen=True)
class Calibration:
    """`scores × scales + shifts`, an entry for each output. Empty, it changes nothing."""

    scales: tuple[float, ...] = ()
    shifts: tuple[float, ...] = ()
    """Zero, unless classes were weighted in training."""

    def apply(self, scores: Tensor) -> Tensor:
        if not self.scales:
            return scores
        return scores * scores.new_tensor(self.scales) + scores.new_tensor(self.shifts)

    @classmethod
    def fit(
        cls, task: Task, scores: Tensor, y: Tensor, weights: Tensor, pull: Tensor | None = None
    ) -> Self:
        """From held-out rows. `pull` is what class weights should have added to each output."""
        step = 1 + scores.numel() // _MOST_CELLS
        scores, y, weights = scores[::step].double(), y[::step], weights[::step].double()
        pull = (torch.zeros(task.outputs) if pull is None else pull).double()
        several = isinstance(task, MultiLabel)
        # A row for the logarithm of the scale, and one for how much more or less to undo.
        shared = torch.zeros(2, 1, dtype=torch.float64, requires_grad=True)
        own = torch.zeros(2, task.outputs, dtype=torch.float64, requires_grad=several)

        def line() -> tuple[Tensor, Tensor]:
            sharpness, excess = _SHARED * shared + _OWN * own
            return sharpness.exp(), -(1 + excess) * pull

        def cost() -> Tensor:
            optimiser.zero_grad()
            scales, shifts = line()
            surprises = _surprises(task, scores * scales + shifts, y)
            total = surprises @ weights / weights.mean().clamp(min=1e-12)
            total = (total + (shared.square().sum() + own.square().sum()) / 2) / len(y)
            total.backward()
            return total.detach()

        if len(y) and scores.isfinite().all():
            free = [shared, own] if several else [shared]
            optimiser = torch.optim.LBFGS(free, max_iter=50, line_search_fn="strong_wolfe")
            optimiser.step(cost)
        scales, shifts = line()
        return cls(tuple(scales.tolist()), tuple((shifts + 0.0).tolist()))


def _surprises(task: Task, scores: Tensor, y: Tensor) -> Tensor:
    """Each row's log loss, bounded so that one sure mistake cannot flatten every probability."""
    floor, chances = 1 / (len(y) + 2), task.expected(scores)
    if isinstance(task, MultiLabel):
        right = chances.where(y == 1, 1 - chances)
        return -((right + floor / 2).log() * ~y.isnan()).sum(1)
    return -(chances.gather(1, y[:, None])[:, 0] + floor / task.outputs).log()
