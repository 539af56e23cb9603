"""GRARF's constructor: the network that values actions, and its greedy policy."""

import torch
from torch import Tensor, nn

from foveal.graph.fields import Fields, Move
from foveal.kernels.choice import best_candidates
from foveal.kernels.sparse import SparseRows
from foveal.nn.heads import Head
from foveal.nn.inputs import Features
from foveal.nn.sage import SageLayer


class Constructor(nn.Module):
    """Encodes nodes and states for a head.

    h_v = SageLayer(x_v, N(v))                          (nodes, width)
    s   = W_s [h_u ‖ mean_{v ∈ field} h_v] + b_s        (fields, width)
    """

    def __init__(self, in_channels: int, width: int, head: Head) -> None:
        super().__init__()
        self.encoder = SageLayer(in_channels, width)
        self.state_encoder = nn.Linear(2 * width, width)
        self.head = head

    def states(self, encodings: Tensor, fields: Fields) -> Tensor:
        means = fields.means(len(encodings)) @ encodings
        return self.state_encoder(torch.cat([encodings[fields.centres], means], 1))

    def forward(self, x: Features, means: Features, move: Move) -> tuple[Tensor, Tensor]:
        """`Q₁` and `Q₂` of the moves. `means` holds the mean of `x` over each `N(v)`."""
        named = torch.column_stack([move.fields.members, move.contacts, move.nodes])
        nodes = named[named >= 0].unique()
        local = torch.searchsorted(nodes, named).masked_fill(named < 0, -1)
        encodings = self.encoder.averaged(x[nodes], means[nodes])
        states = self.states(encodings, move.fields._replace(members=local[:, :-2]))
        contacts, chosen = (encodings.index_select(0, local[:, column]) for column in (-2, -1))
        elapsed = _elapsed(move.fields, move.steps)
        first = self.head.contact_query(states, elapsed)
        second = self.head.node_query(states, contacts, elapsed)
        return (
            first.offset + (first.vector * self.head.contact_key(contacts)).sum(1),
            second.offset
            + (second.vector * self.head.node_key(chosen)).sum(1)
            + second.repeat * move.fields.holds(move.nodes),
        )


class GreedyPolicy:
    """Takes the best action by a constructor whose weights stay as they are meanwhile."""

    @torch.no_grad()
    def __init__(
        self,
        constructor: Constructor,
        x: Features,
        neighbourhoods: SparseRows,
        means: Features | None = None,
    ) -> None:
        """`means` are as for `Constructor`, where they are at hand."""
        self.constructor, self.candidates = constructor, neighbourhoods
        if means is None:
            nodes = torch.arange(len(x), device=neighbourhoods.indptr.device)
            self.encodings = constructor.encoder(x, nodes, neighbourhoods.averaging())
        else:
            self.encodings = constructor.encoder.averaged(x, means)
        self.contact_keys = constructor.head.contact_key(self.encodings)
        self.node_keys = constructor.head.node_key(self.encodings)

    def __call__(self, fields: Fields, steps: Tensor) -> tuple[Tensor, Tensor]:
        contacts, _ = self.best_contacts(fields, steps)
        return contacts, self.best_nodes(fields, steps, contacts)[0]

    @torch.no_grad()
    def best_contacts(self, fields: Fields, steps: Tensor) -> tuple[Tensor, Tensor]:
        """The member with the highest `Q₁`, and that value."""
        states = self.constructor.states(self.encodings, fields)
        query = self.constructor.head.contact_query(states, _elapsed(fields, steps))
        values = (self.contact_keys[fields.members] * query.vector[:, None]).sum(2)
        best, slots = values.masked_fill(fields.members < 0, -torch.inf).max(1)
        return fields.members.gather(1, slots[:, None])[:, 0], best + query.offset

    @torch.no_grad()
    def best_nodes(self, fields: Fields, steps: Tensor, contacts: Tensor) -> tuple[Tensor, Tensor]:
        """The contact's candidate with the highest `Q₂`, and that value."""
        states = self.constructor.states(self.encodings, fields)
        query = self.constructor.head.node_query(
            states, self.encodings[contacts], _elapsed(fields, steps)
        )
        nodes, best = best_candidates(
            self.candidates, contacts, query.vector, self.node_keys, fields.members, query.repeat
        )
        return nodes, best + query.offset


def _elapsed(fields: Fields, steps: Tensor) -> Tensor:
    return steps / (fields.members.shape[1] - 1)
