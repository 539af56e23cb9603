"""The constructor's rewards: the evaluator's loss at the end, and shaping on the way."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import torch
from scipy import sparse
from torch import Tensor

from foveal.graph.arrays import Ints, Matrix
from foveal.graph.fields import Fields, Move

Shaping: TypeAlias = Callable[[Move], Tensor]


@dataclass(frozen=True)
class Potentials:
    """What each member adds to the three potentials: size, degree and likeness to the centre."""

    x: Matrix
    degrees: Ints

    def gains(self, centres: Tensor, nodes: Tensor) -> Tensor:
        """`[1, deg(v), x_v · x_u]`, of shape (rows, 3)."""
        left, right = self.x[centres.numpy()], self.x[nodes.numpy()]
        likeness = (left.multiply(right) if sparse.issparse(left) else left * right).sum(axis=1)
        degrees = torch.from_numpy(self.degrees[nodes.numpy()])
        return torch.column_stack([torch.ones(len(nodes)), degrees, torch.from_numpy(likeness)])


def printed_shaping(potentials: Potentials, _discount: float) -> Shaping:
    """Equation 14: `1 + deg + x · x` for a new member, and nothing on the last step."""

    def shape(move: Move) -> Tensor:
        gains = potentials.gains(move.fields.centres, move.nodes).sum(1)
        return gains.masked_fill(move.fields.holds(move.nodes) | move.is_last, 0)

    return shape


def discounted_shaping(potentials: Potentials, discount: float) -> Shaping:
    """`γ Φ(s') − Φ(s)` with `Φ = 0` at the end, which leaves the best policy unchanged.

    Each gain is squashed and the sum scaled, so that `Φ` stays well under a typical loss.
    """

    def potential(fields: Fields) -> Tensor:
        rows, slots = (fields.members[:, 1:] >= 0).nonzero(as_tuple=True)
        gains = potentials.gains(fields.centres[rows], fields.members[rows, slots + 1])
        scaled = (gains / (1 + gains.abs())).mean(1) * 0.2 / fields.members.shape[1]
        return torch.zeros(len(fields.members)).index_add(0, rows, scaled)

    return lambda move: discount * potential(move.outcome) * ~move.is_last - potential(move.fields)


def no_shaping(_potentials: Potentials, _discount: float) -> Shaping:
    return lambda move: torch.zeros(len(move.nodes))


SHAPINGS = {"printed": printed_shaping, "discounted": discounted_shaping, "none": no_shaping}


def episode_rewards(moves: list[Move], shaping: Shaping, losses: Tensor) -> list[Tensor]:
    """Each move's reward, given the evaluator's loss on the finished fields."""
    return [shaping(move) - losses * move.is_last for move in moves]
