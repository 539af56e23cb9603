"""Deep Q-learning of GRARF's constructor."""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import huber_loss

from foveal.fields.exploration import exploring_policy, fresh_draws
from foveal.fields.replay import Replay
from foveal.graph.fields import Fields, Move, play
from foveal.kernels.sparse import SparseRows
from foveal.nn.constructor import Constructor, GreedyPolicy
from foveal.nn.inputs import Features, as_features
from foveal.training.options import Options
from foveal.training.states import State

# A dense product costs about an eighth as much for each entry.
_DENSE_SHARE = 1 / 8


class QLearner:
    """Plays episodes, remembers them, and gives the loss of a replayed batch."""

    def __init__(
        self,
        constructor: Constructor,
        x: Features,
        neighbourhoods: SparseRows,
        options: Options,
        rng: np.random.Generator,
    ) -> None:
        self.constructor, self.options, self.rng = constructor, options, rng
        self.x, self.neighbourhoods = x, neighbourhoods
        self.means = means_over(neighbourhoods, x)
        self.replay, self.updates = Replay(options.replay, neighbourhoods.indptr.device), 0
        self.target = self._frozen_policy()

    def play(self, centres: Tensor, epoch: int) -> list[Move]:
        """ε falls from 1 to its floor. The target network acts, as it has every node encoded."""
        epsilon = max(self.options.exploration_floor, 1 - epoch / self.options.exploration_epochs)
        policy = exploring_policy(self.target, epsilon, fresh_draws(self.rng))
        return play(policy, centres, self.options.field_size)

    def remember(self, moves: list[Move], rewards: list[Tensor]) -> None:
        for move, reward in zip(moves, rewards, strict=True):
            self.replay.add(*move.fields, move.steps, move.contacts, move.nodes, reward)

    def loss(self) -> Tensor:
        self.updates += 1
        if self.updates % self.options.target_interval == 0:
            self.target = self._frozen_policy()
        members, via, *action, rewards = self.replay.sample(self.options.batch_size, self.rng)
        move = Move(Fields(members, via), *action)
        values = self.constructor(self.x, self.means, move)
        targets = bellman_targets(self.target, move, rewards, self.options.discount)
        return huber_loss(torch.stack(values), torch.stack(targets))

    def state_dict(self) -> State:
        target = self.target.constructor.state_dict()
        return {"updates": self.updates, "replay": self.replay.state_dict(), "target": target}

    def load_state_dict(self, state: State) -> None:
        self.updates, self.target = state["updates"], self._frozen_policy(state["target"])
        self.replay.load_state_dict(state["replay"])

    def _frozen_policy(self, weights: State | None = None) -> GreedyPolicy:
        frozen = deepcopy(self.constructor)
        if weights is not None:
            frozen.load_state_dict(weights)
        return GreedyPolicy(frozen, self.x, self.neighbourhoods, self.means)


def means_over(neighbourhoods: SparseRows, x: Features) -> Features:
    """Taken once, since the hubs in a batch of moves reach most of the graph."""
    if isinstance(x, Tensor):
        return neighbourhoods.averaging() @ x
    means = neighbourhoods.averaging().to_scipy() @ x.to_scipy()
    is_full = means.nnz > _DENSE_SHARE * len(x) * x.width
    return as_features(means.toarray() if is_full else means, x.indptr.device)


def bellman_targets(
    target: GreedyPolicy, move: Move, rewards: Tensor, discount: float
) -> tuple[Tensor, Tensor]:
    """Equations 9 and 10: `max_a² Q₂(s, a²; a¹)` for `Q₁`, `R + γ max_a¹ Q₁(s', a¹)` for `Q₂`."""
    _, best_node = target.best_nodes(move.fields, move.steps, move.contacts)
    _, best_next_contact = target.best_contacts(move.outcome, move.steps + 1)
    return best_node, rewards + discount * best_next_contact * ~move.is_last
