"""Receptive fields, and the decision process that grows them."""

from collections.abc import Callable
from typing import NamedTuple, Self, TypeAlias

import torch
from torch import Tensor

from foveal.kernels.sparse import SparseRows


class Fields(NamedTuple):
    """A batch of fields. Slot 0 holds the centre, and slot `t + 1` what step `t` added, or -1."""

    members: Tensor
    via: Tensor
    """The adjacent member through which each member joined, or -1."""

    @classmethod
    def around(cls, centres: Tensor, steps: int) -> Self:
        via = centres.new_full((len(centres), steps + 1), -1)
        members = via.clone()
        members[:, 0] = centres
        return cls(members, via)

    @property
    def centres(self) -> Tensor:
        return self.members[:, 0]

    def holds(self, nodes: Tensor) -> Tensor:
        return (self.members == nodes[:, None]).any(1)

    def after(self, steps: Tensor, contacts: Tensor, nodes: Tensor) -> Self:
        """The next state. Choosing a member changes nothing."""
        repeated, slots = self.holds(nodes), steps[:, None] + 1
        return type(self)(
            self.members.scatter(1, slots, nodes.masked_fill(repeated, -1)[:, None]),
            self.via.scatter(1, slots, contacts.masked_fill(repeated, -1)[:, None]),
        )

    def means(self, nodes: int) -> SparseRows:
        """The (fields, nodes) matrix that averages over each field."""
        return SparseRows.from_padded(self.members, nodes).averaging()


class Move(NamedTuple):
    """A batch of states, and the two-stage action taken in each."""

    fields: Fields
    steps: Tensor
    contacts: Tensor
    nodes: Tensor

    @property
    def outcome(self) -> Fields:
        return self.fields.after(self.steps, self.contacts, self.nodes)

    @property
    def is_last(self) -> Tensor:
        return self.steps == self.fields.members.shape[1] - 2


Policy: TypeAlias = Callable[[Fields, Tensor], tuple[Tensor, Tensor]]
"""Fields and their step numbers to a contact node in each, and one of that node's candidates."""


def play(policy: Policy, centres: Tensor, steps: int) -> list[Move]:
    """One episode for every centre, all at once."""
    moves, fields = [], Fields.around(centres, steps)
    for step in range(steps):
        numbers = torch.full_like(centres, step)
        moves.append(Move(fields, numbers, *policy(fields, numbers)))
        fields = moves[-1].outcome
    return moves


def grow(policy: Policy, centres: Tensor, steps: int) -> Fields:
    return play(policy, centres, steps)[-1].outcome


def closed_neighbourhoods(edge_index: Tensor, nodes: int) -> SparseRows:
    """`N(v)`: the distinct nodes joined to `v` in either direction, and `v` itself."""
    loops = torch.arange(nodes, device=edge_index.device).expand(2, -1)
    sources, targets = torch.cat([edge_index.long(), edge_index.long().flip(0), loops], 1)
    if len(sources) and (sources.min() < 0 or sources.max() >= nodes):
        raise IndexError(f"edge_index must hold node numbers from 0 to {nodes - 1}")
    pairs = (targets * nodes + sources).unique()
    return SparseRows.from_edge_index(torch.stack([pairs % nodes, pairs // nodes]), nodes)[0]
