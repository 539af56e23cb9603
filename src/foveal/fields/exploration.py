"""Policies that act at random, always or sometimes."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from foveal.graph.fields import Fields, Policy
from foveal.kernels.sparse import SparseRows
from foveal.nn.constructor import GreedyPolicy

Draw: TypeAlias = Callable[[Fields, Tensor], Tensor]
"""Fields and a stream number for each, to one number in [0, 1) for each."""


def fresh_draws(rng: np.random.Generator) -> Draw:
    return lambda _fields, streams: torch.from_numpy(rng.random(len(streams)))


def fixed_draws(fields: Fields, streams: Tensor) -> Tensor:
    """A hash of the centre and the stream (SplitMix64's), so that no draw depends on the batch."""
    state = ((fields.centres << 16) + streams + 1).numpy().astype(np.uint64)
    state *= np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(factor)
    return torch.from_numpy((state >> np.uint64(11)) / 2**53)


def random_policy(candidates: SparseRows, draw: Draw) -> Policy:
    def act(fields: Fields, steps: Tensor) -> tuple[Tensor, Tensor]:
        contacts = _any_member(fields, draw(fields, 2 * steps))
        return contacts, _any_candidate(candidates, contacts, draw(fields, 2 * steps + 1))

    return act


def exploring_policy(greedy: GreedyPolicy, epsilon: float, draw: Draw) -> Policy:
    """ε-greedy, with a coin for each of the two stages."""

    def act(fields: Fields, steps: Tensor) -> tuple[Tensor, Tensor]:
        contacts = torch.where(
            draw(fields, steps) < epsilon,
            _any_member(fields, draw(fields, steps)),
            greedy.best_contacts(fields, steps)[0],
        )
        nodes = torch.where(
            draw(fields, steps) < epsilon,
            _any_candidate(greedy.candidates, contacts, draw(fields, steps)),
            greedy.best_nodes(fields, steps, contacts)[0],
        )
        return contacts, nodes

    return act


def _any_member(fields: Fields, uniform: Tensor) -> Tensor:
    counts = (fields.members >= 0).cumsum(1)
    slots = (counts <= (uniform * counts[:, -1]).long()[:, None]).sum(1, keepdim=True)
    return fields.members.gather(1, slots)[:, 0]


def _any_candidate(candidates: SparseRows, contacts: Tensor, uniform: Tensor) -> Tensor:
    starts, stops = candidates.indptr[contacts], candidates.indptr[contacts + 1]
    return candidates.indices[starts + (uniform * (stops - starts)).long()].long()
