"""An evaluator that adds up its nodes' messages, so that each node's share is exact."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Reading(NamedTuple):
    """What is known of the nodes in a batch of fields. Slot 0 is the centre."""

    present: Tensor
    """(fields, slots)."""
    traits: Tensor
    """(fields, slots, traits): how each node stands to its centre. The first is its log rank."""
    opinions: Tensor
    """(fields, slots, out): the scores that each node's own features give."""
    labels: Tensor
    """(fields, slots, out): known labels, else zeros."""


class AdditiveEvaluator(nn.Module):
    """A weighted mean of messages, with weights from a network on each (centre, node) pair.

        (a_v, g_v, g'_v) = MLP(traits_v)
        m_v = g_v A opinion_v + g'_v B label_v               the centre has an `A` of its own
        out = b + Σ_v softmax(a)_v m_v

    Shapes: a `Reading` gives (fields, out).
    """

    def __init__(self, traits: int, out_channels: int, width: int = 32) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(traits, width), nn.ReLU())
        self.head = nn.Linear(width, 3)
        # It starts as the plain PageRank-weighted mean of opinions and labels.
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)
        self.mixing = nn.Parameter(torch.zeros(3, out_channels, out_channels))
        self.bias = nn.Parameter(torch.zeros(out_channels))

    def weigh(self, reading: Reading) -> tuple[Tensor, Tensor, Tensor]:
        """`a`, `g` and `g'`, each (fields, slots). `a` is −∞ where there is no node."""
        energy, opinion_gain, label_gain = self.head(self.hidden(reading.traits)).unbind(2)
        energy = (energy + reading.traits[..., 0]).masked_fill(~reading.present, -torch.inf)
        return energy, 1 + opinion_gain, 1 + label_gain

    def messages(self, reading: Reading) -> tuple[Tensor, Tensor]:
        """`a` and `m`: (fields, slots) and (fields, slots, out)."""
        energy, opinion_gain, label_gain = self.weigh(reading)
        own, others, labels = self._matrices()
        opinions = torch.cat([reading.opinions[:, :1] @ own, reading.opinions[:, 1:] @ others], 1)
        return energy, opinion_gain[..., None] * opinions + label_gain[..., None] * (
            reading.labels @ labels
        )

    def forward(self, reading: Reading) -> Tensor:
        # The sum of `messages`, with the matrices applied after it, where they cost far less.
        energy, opinion_gain, label_gain = self.weigh(reading)
        shares = energy.softmax(1)
        opinions = (shares * opinion_gain)[..., None] * reading.opinions
        labels = ((shares * label_gain)[..., None] * reading.labels).sum(1)
        sums = torch.stack([opinions[:, 0], opinions[:, 1:].sum(1), labels])
        return (sums @ self._matrices()).sum(0) + self.bias

    def _matrices(self) -> Tensor:
        size = len(self.bias)
        # Scaled down, so that many classes do not mean many ways to overfit.
        return torch.eye(size, device=self.bias.device) + self.mixing / size
