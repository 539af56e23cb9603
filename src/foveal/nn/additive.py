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

        t_v = relu(W traits_v)
        (a_v, g_v, g'_v) = U t_v + (log rank_v, 1, 1)
        m_v = g_v A opinion_v + g'_v B label_v + C t_v       the centre has an `A` of its own
        out = b + Σ_v softmax(a)_v m_v

    Shapes: a `Reading` gives (fields, out).
    """

    def __init__(self, traits: int, out_channels: int, width: int = 32) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(traits, width), nn.ReLU())
        # It starts as the plain PageRank-weighted mean of opinions and labels.
        self.head = nn.Parameter(torch.zeros(width, 3))
        self.head_bias = nn.Parameter(torch.zeros(3))
        self.mixing = nn.Parameter(torch.zeros(3, out_channels, out_channels))
        self.from_traits = nn.Parameter(torch.zeros(width, out_channels))
        self.bias = nn.Parameter(torch.zeros(out_channels))

    def weigh(self, reading: Reading) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """`a`, `g`, `g'` and `t`. `a` is −∞ where there is no node."""
        hidden = self.hidden(reading.traits)
        energy, opinion_gain, label_gain = (hidden @ self.head + self.head_bias).unbind(2)
        energy = (energy + reading.traits[..., 0]).masked_fill(~reading.present, -torch.inf)
        return energy, 1 + opinion_gain, 1 + label_gain, hidden

    def messages(self, reading: Reading) -> tuple[Tensor, Tensor]:
        """`a` and `m`: (fields, slots) and (fields, slots, out)."""
        energy, opinion_gain, label_gain, hidden = self.weigh(reading)
        own, others, labels = self._matrices()
        opinions = torch.cat([reading.opinions[:, :1] @ own, reading.opinions[:, 1:] @ others], 1)
        said = opinion_gain[..., None] * opinions + label_gain[..., None] * reading.labels @ labels
        return energy, said + hidden @ self.from_traits

    def contributions(self, reading: Reading, direction: Tensor) -> tuple[Tensor, Tensor]:
        """Each node's part in `out · direction`, and that part's gradient by the node's opinion.

        Shapes: `direction` (out,) gives (fields, slots) and (fields, slots, out).
        """
        energy, opinion_gain, label_gain, hidden = self.weigh(reading)
        own, others, labels = self._matrices() @ direction
        shares = energy.softmax(1)
        by_slot = torch.cat([own[None], others.expand(shares.shape[1] - 1, -1)])
        gradients = (shares * opinion_gain)[..., None] * by_slot
        rest = label_gain * (reading.labels @ labels) + hidden @ (self.from_traits @ direction)
        return (gradients * reading.opinions).sum(2) + shares * rest, gradients

    def forward(self, reading: Reading) -> Tensor:
        # The sum of `messages`, with the matrices applied after it, where they cost far less.
        energy, opinion_gain, label_gain, hidden = self.weigh(reading)
        shares = energy.softmax(1)
        opinions = (shares * opinion_gain)[..., None] * reading.opinions
        labels = ((shares * label_gain)[..., None] * reading.labels).sum(1)
        sums = torch.stack([opinions[:, 0], opinions[:, 1:].sum(1), labels])
        traits = (shares[:, None] @ hidden)[:, 0]
        return (sums @ self._matrices()).sum(0) + traits @ self.from_traits + self.bias

    def _matrices(self) -> Tensor:
        size = len(self.bias)
        # Scaled down, so that many classes do not mean many ways to overfit.
        return torch.eye(size, device=self.bias.device) + self.mixing / size
