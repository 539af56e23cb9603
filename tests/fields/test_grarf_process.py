"""The decision process, its rewards and its Bellman targets, against the paper's equations."""

import networkx as nx
import numpy as np
import pytest
import torch
from scipy import sparse
from torch.nn.functional import elu
from torch.testing import assert_close

from foveal.fields.exploration import exploring_policy, fixed_draws, fresh_draws, random_policy
from foveal.fields.q_learning import bellman_targets, means_over
from foveal.fields.replay import Replay
from foveal.fields.rewards import SHAPINGS, Potentials, episode_rewards
from foveal.graph.fields import closed_neighbourhoods, grow, play
from foveal.kernels.sparse import SparseRows
from foveal.nn import GRARF
from foveal.nn.constructor import GreedyPolicy
from foveal.nn.inputs import as_features

NODES, STEPS = 25, 4
GRAPH = nx.gnm_random_graph(NODES, 30, seed=1)
EDGE_INDEX = torch.tensor([*GRAPH.edges, (3, 3)]).T
AROUND = closed_neighbourhoods(EDGE_INDEX, NODES)
X = torch.randn(NODES, 5, generator=torch.Generator().manual_seed(0)).relu()
CENTRES = torch.arange(NODES)


def network(head):
    torch.manual_seed(0)
    return GRARF(5, 2, width=6, field_size=STEPS, head=head).eval()


def random_moves():
    return play(random_policy(AROUND, fresh_draws(np.random.default_rng(0))), CENTRES, STEPS)


def members_of(fields, row):
    return [node for node in fields.members[row].tolist() if node >= 0]


@pytest.mark.parametrize("kind", ["random", "printed", "state-aware", "exploring"])
def test_fields_hold_their_centre_and_are_connected(kind):
    if kind == "random":
        policy = random_policy(AROUND, fixed_draws)
    else:
        policy = GreedyPolicy(network(kind.replace("exploring", "printed")).constructor, X, AROUND)
    if kind == "exploring":
        policy = exploring_policy(policy, 0.5, fresh_draws(np.random.default_rng(0)))
    fields = grow(policy, CENTRES, STEPS)
    assert (fields.members[:, 1:] >= 0).any()
    for centre in range(NODES):
        members = members_of(fields, centre)
        assert members[0] == centre
        assert len(set(members)) == len(members)
        assert nx.is_connected(GRAPH.subgraph(members))
        for node, via in zip(fields.members[centre, 1:], fields.via[centre, 1:], strict=True):
            assert node < 0 or (int(via) in members and GRAPH.has_edge(int(node), int(via)))


def printed_values(constructor):
    """Equations 11 and 12, one node at a time."""
    layer, head = constructor.encoder, constructor.head
    weight = torch.cat([layer.own.weight, layer.others.weight])
    means = torch.stack([X[sorted({v, *GRAPH[v]})].mean(0) for v in range(NODES)])
    h = elu(torch.cat([X, means], 1) @ weight + layer.own.bias)

    def state(members):
        return constructor.state_encoder(torch.cat([h[members[0]], h[members].mean(0)]))

    def first(members, contact):
        return (head.contact_key(h[contact]) + head.contact_offset(state(members)))[0]

    def second(members, contact, node):
        return (head.node_key(h[node]) + head.node_offset(torch.cat([h[contact], state(members)])))[
            0
        ]

    return first, second


@pytest.mark.parametrize("x", [X, as_features(sparse.csr_array(X.numpy()))])
def test_action_values_and_targets_follow_the_equations(x):
    constructor = network("printed").constructor
    first, second = printed_values(constructor)
    for step, move in enumerate(random_moves()):
        rewards = torch.linspace(-1, 1, NODES)
        values = constructor(x, means := means_over(AROUND, x), move)
        policy = GreedyPolicy(constructor, x, AROUND, means if step % 2 else None)
        targets = bellman_targets(policy, move, rewards, 0.9)
        for row in range(NODES):
            members, after = members_of(move.fields, row), members_of(move.outcome, row)
            contact, node = int(move.contacts[row]), int(move.nodes[row])
            future = 0 if step == STEPS - 1 else max(first(after, v) for v in after)
            expected = [
                first(members, contact),
                second(members, contact, node),
                max(second(members, contact, v) for v in {contact, *GRAPH[contact]}),
                rewards[row] + 0.9 * future,
            ]
            assert_close([part[row] for part in (*values, *targets)], expected)


def test_the_state_aware_policy_maximises_the_values_that_are_trained():
    constructor = network("state-aware").constructor
    policy, move = GreedyPolicy(constructor, X, AROUND), random_moves()[2]
    contacts, best_first = policy.best_contacts(move.fields, move.steps)
    nodes, best_second = policy.best_nodes(move.fields, move.steps, contacts)
    means = means_over(AROUND, X)
    values = constructor(X, means, move._replace(contacts=contacts, nodes=nodes))
    assert_close(values, (best_first, best_second))
    assert (constructor(X, means, move)[0] <= best_first + 1e-6).all()


@pytest.mark.parametrize("x", [X.numpy(), sparse.csr_array(X.numpy())])
def test_printed_rewards_are_equation_14(x):
    degrees = np.array([GRAPH.degree[v] for v in range(NODES)])
    moves, losses = random_moves(), torch.rand(NODES)
    rewards = episode_rewards(
        moves, SHAPINGS["printed"](Potentials(x, torch.as_tensor(degrees)), 0.9), losses
    )
    assert_close(rewards[-1], -losses)
    for move, reward in zip(moves[:-1], rewards, strict=False):
        for centre, node in enumerate(move.nodes.tolist()):
            gain = 1 + degrees[node] + float(X[node] @ X[centre])
            repeated = node in members_of(move.fields, centre)
            assert reward[centre] == pytest.approx(0 if repeated else gain, abs=1e-5)


def test_discounted_shaping_adds_nothing_to_any_return():
    shaping = SHAPINGS["discounted"](Potentials(X.numpy(), torch.arange(NODES)), 0.9)
    terms = [shaping(move) for move in random_moves()]
    assert terms[0].max() > 0.01
    assert_close(sum(0.9**step * term for step, term in enumerate(terms)), torch.zeros(NODES))


def test_replay_keeps_the_latest_rows_together():
    replay = Replay(5)
    for start in (0, 4):
        replay.add(torch.arange(start, start + 4), -torch.arange(start, start + 4))
    drawn = [replay.sample(5, np.random.default_rng(seed)) for seed in range(20)]
    assert {int(value) for left, _ in drawn for value in left} == {3, 4, 5, 6, 7}
    assert all((left == -right).all() for left, right in drawn)


def test_the_modules_gradient_reaches_the_evaluator_alone():
    model = network("printed")
    model(X, EDGE_INDEX).sum().backward()
    assert all(weight.grad is None for weight in model.constructor.parameters())
    assert all(weight.grad is not None for weight in model.evaluator.parameters())


def test_a_hub_needs_nothing_of_size_nodes_times_degree():
    # A table of that size would take 40 GB here.
    leaves = 100_000
    star = torch.stack([torch.zeros(leaves, dtype=torch.long), torch.arange(1, leaves + 1)])
    model, x = network("printed"), torch.randn(leaves + 1, 5)
    policy = GreedyPolicy(model.constructor, x, closed_neighbourhoods(star, leaves + 1))
    fields = grow(policy, torch.zeros(64, dtype=torch.long), 1)
    assert (fields.members[:, 1] == policy.node_keys.argmax()).all()


@pytest.mark.parametrize(("density", "kind"), [(0.01, SparseRows), (0.2, torch.Tensor)])
def test_the_means_of_sparse_features_stay_sparse_while_that_pays(density, kind):
    x = sparse.random_array((NODES, 200), density=density, format="csr", dtype="f4", rng=0)
    means = means_over(AROUND, as_features(x))
    assert isinstance(means, kind)
    expected = [x.toarray()[sorted({v, *GRAPH[v]})].mean(0) for v in range(NODES)]
    assert_close((means @ torch.eye(200)).numpy(), np.array(expected))
