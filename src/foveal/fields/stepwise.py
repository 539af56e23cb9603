"""A constructor that grows a field one node at a time, learned by Q-learning.

An action names a contact node and one of its neighbours. Each candidate of a pool has one path to
the centre, so the candidate settles its contact, and both stages take a single maximum. Stopping
is worth 0. A step's reward is the fall in the evaluator's loss; the steps' rewards add up to the
terminal reward less a constant, so this shaping leaves the best policy unchanged.
"""

from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from foveal.nn.additive import AdditiveEvaluator, Reading
from foveal.training.tasks import Task

_STATE_TRAITS = 6


class Growth(NamedTuple):
    """A batch of half-built fields, as sums of their nodes' weighted messages."""

    weights: Tensor
    """(fields, slots), for every candidate."""
    messages: Tensor
    """(fields, slots, out), with the evaluator's bias."""
    available: Tensor
    total: Tensor
    weight: Tensor

    @classmethod
    @torch.no_grad()
    def start(cls, evaluator: AdditiveEvaluator, reading: Reading) -> Self:
        energy, messages = evaluator.messages(reading)
        weights, messages = energy.softmax(1) + 1e-9, messages + evaluator.bias
        available = reading.present.clone()
        available[:, 0] = False
        return cls(weights, messages, available, weights[:, :1] * messages[:, 0], weights[:, :1])

    @property
    def scores(self) -> Tensor:
        return self.total / self.weight

    def scores_with_each(self) -> Tensor:
        """The exact scores after adding each candidate: (fields, slots, out)."""
        totals = self.total[:, None] + self.weights[..., None] * self.messages
        return totals / (self.weight + self.weights)[..., None]

    def after(self, slots: Tensor) -> Self:
        """Slot -1 stops a field for good."""
        rows, going = torch.arange(len(slots), device=slots.device), (slots >= 0)[:, None]
        weight = self.weights[rows, slots][:, None] * going
        return self._replace(
            available=self.available.scatter(1, slots.clamp(min=0)[:, None], False) & going,
            total=self.total + weight * self.messages[rows, slots],
            weight=self.weight + weight,
        )


class StepwiseConstructor(nn.Module):
    """`Q(s, v) = now(s, v) + later(s, v)`: this step's reward, and the best of those after it.

    Both come from one network on the candidate's traits and its bearing on the field so far.
    """

    def __init__(self, traits: int, task: Task, steps: int, width: int = 32) -> None:
        super().__init__()
        self.task, self.steps = task, steps
        self.of_candidate = nn.Linear(traits, width)
        self.of_state = nn.Linear(_STATE_TRAITS, width, bias=False)
        self.head = nn.Sequential(nn.ReLU(), nn.Linear(width, 2))

    @torch.no_grad()
    def forward(self, evaluator: AdditiveEvaluator, reading: Reading) -> Tensor:
        """The greedy policy's slots: (fields, steps + 1), the centre first and -1 after a stop."""
        growth, candidates = Growth.start(evaluator, reading), self.of_candidate(reading.traits)
        chosen = [candidates.new_zeros(len(candidates), dtype=torch.long)]
        for step in range(self.steps):
            chosen.append(_best(self._values(candidates, growth, step).sum(2), growth.available)[1])
            growth = growth.after(chosen[-1])
        return torch.stack(chosen, 1)

    def loss(
        self,
        evaluator: AdditiveEvaluator,
        reading: Reading,
        y: Tensor,
        weights: Tensor,
        epsilon: float,
    ) -> Tensor:
        """Play ε-greedy episodes. `now` learns from every candidate, `later` from the one taken."""
        growth, candidates = Growth.start(evaluator, reading), self.of_candidate(reading.traits)
        each_y = y[:, None].expand(*reading.present.shape, *y.shape[1:])
        rows = torch.arange(len(y), device=y.device)
        errors, promised = weights.new_zeros(len(y)), None
        for step in range(self.steps):
            values = self._values(candidates, growth, step)
            best, slots = _best(values.detach().sum(2), growth.available)
            if promised is not None:
                errors = errors + (promised - best).square()
            before = self.task.losses(growth.scores, y)[:, None]
            rewards = before - self.task.losses(growth.scores_with_each(), each_y)
            # Rewards shrink with a candidate's share, so each is judged on its own scale.
            misses = ((values[..., 0] - rewards) / _shares(growth).sqrt()).square()
            offered = growth.available.sum(1).clamp(min=1)
            errors = errors + (misses * growth.available).sum(1) / offered
            _, any_slot = _best(torch.rand(growth.weights.shape, device=y.device), growth.available)
            slots = torch.where(torch.rand(len(y), device=y.device) < epsilon, any_slot, slots)
            promised = values[rows, slots, 1] * (slots >= 0)
            growth = growth.after(slots)
        return (errors * weights).mean()

    def _values(self, candidates: Tensor, growth: Growth, step: int) -> Tensor:
        now, shares = self.task.expected(growth.scores)[:, None], _shares(growth)
        change = growth.messages - growth.scores[:, None]
        offered = self.task.expected(growth.messages)
        state = [
            shares.log() / 3,
            (offered * now).sum(2),
            (now * now).sum(2),
            ((offered - now) * change).sum(2).tanh(),
            growth.weight,
            shares.new_full((), step / self.steps),
        ]
        stacked = torch.stack([trait.expand(shares.shape) for trait in state], 2)
        out = self.head(candidates + self.of_state(stacked))
        left = (self.steps - 1 - step) / self.steps
        return torch.stack([out[..., 0] * shares, out[..., 1] * 0.1 * left], 2)


def _shares(growth: Growth) -> Tensor:
    return growth.weights / (growth.weights + growth.weight)


def _best(values: Tensor, available: Tensor) -> tuple[Tensor, Tensor]:
    """The best action's value and slot, where stopping is slot -1 and worth 0."""
    best, slots = values.masked_fill(~available, -torch.inf).max(1)
    return best.clamp(min=0), slots.masked_fill(best <= 0, -1)
