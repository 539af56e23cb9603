"""Action-value heads.

A head values a candidate `v` as `offset + vector · key(h_v) + repeat · [v is in the field]`. The
state enters through the query alone, so the best candidate is found in one pass over a CSR row.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn


class Query(NamedTuple):
    offset: Tensor
    vector: Tensor
    repeat: Tensor


class Head(nn.Module, ABC):
    """States and node encodings are (rows, width); `elapsed` is (rows,), from 0 to 1."""

    contact_key: nn.Module
    node_key: nn.Module

    @abstractmethod
    def contact_query(self, states: Tensor, elapsed: Tensor) -> Query: ...

    @abstractmethod
    def node_query(self, states: Tensor, contacts: Tensor, elapsed: Tensor) -> Query: ...


class PrintedHead(Head):
    """Equations 11 and 12: `Q₁ = w₁ · [h_a¹ ‖ s] + b₁` and `Q₂ = w₂ · [h_a¹ ‖ h_a² ‖ s] + b₂`.

    The state adds the same to every candidate, so the policy is two fixed rankings of the nodes.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.contact_key = nn.Linear(width, 1, bias=False)
        self.node_key = nn.Linear(width, 1, bias=False)
        self.contact_offset = nn.Linear(width, 1)
        self.node_offset = nn.Linear(2 * width, 1)

    def contact_query(self, states: Tensor, elapsed: Tensor) -> Query:
        return _offset_only(self.contact_offset(states))

    def node_query(self, states: Tensor, contacts: Tensor, elapsed: Tensor) -> Query:
        return _offset_only(self.node_offset(torch.cat([contacts, states], 1)))


class StateAwareHead(Head):
    """`Q₁` from the query `MLP([s ‖ t])`, and `Q₂` from the query `MLP([s ‖ h_a¹ ‖ t])`."""

    def __init__(self, width: int, key_width: int = 32) -> None:
        super().__init__()
        self.contact_key = nn.Linear(width, key_width)
        self.node_key = nn.Linear(width, key_width)
        self.contact_network, self.node_network = (
            nn.Sequential(nn.Linear(inputs + 1, width), nn.ELU(), nn.Linear(width, key_width + 2))
            for inputs in (width, 2 * width)
        )

    def contact_query(self, states: Tensor, elapsed: Tensor) -> Query:
        return _unpacked(self.contact_network(torch.cat([states, elapsed[:, None]], 1)))

    def node_query(self, states: Tensor, contacts: Tensor, elapsed: Tensor) -> Query:
        return _unpacked(self.node_network(torch.cat([states, contacts, elapsed[:, None]], 1)))


HEADS = {"printed": PrintedHead, "state-aware": StateAwareHead}


def _offset_only(offset: Tensor) -> Query:
    return Query(offset[:, 0], torch.ones_like(offset), torch.zeros_like(offset[:, 0]))


def _unpacked(out: Tensor) -> Query:
    return Query(out[:, 0], out[:, 2:], out[:, 1])
