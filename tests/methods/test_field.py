from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from generated import paired_classes
from samples import community_graph
from torch.testing import assert_close

import foveal
from foveal.fields.pools import Surroundings
from foveal.fields.readings import TRAITS, Beliefs
from foveal.fields.selection import connect
from foveal.fields.stepwise import Growth
from foveal.graph.perturbations import false_links
from foveal.nn.additive import AdditiveEvaluator, Reading

GRAPH = community_graph(400)


@pytest.fixture(scope="module", params=["pairs", "q-learning"])
def model(request):
    config = {"constructor": request.param}
    return foveal.NodeClassifier(method="field", field_size=4, config=config).fit(
        GRAPH, split="50/20/30"
    )


@pytest.fixture
def reading():
    torch.manual_seed(0)
    present = torch.rand(6, 5) < 0.8
    present[:, 0] = True
    return Reading(present, torch.randn(6, 5, TRAITS), torch.randn(6, 5, 3), torch.randn(6, 5, 3))


@pytest.fixture
def evaluator():
    evaluator = AdditiveEvaluator(TRAITS, 3)
    for weight in evaluator.parameters():
        torch.nn.init.normal_(weight, std=0.2)
    return evaluator


def test_the_field_beats_the_features(model):
    alone = foveal.NodeClassifier(method="mlp").fit(GRAPH, split="50/20/30")
    assert model.metrics_["test"]["accuracy"] > alone.metrics_["test"]["accuracy"] + 0.2


def test_fields_are_small_and_connected(model):
    inputs = model.fitted_.arrange(GRAPH)[0].inputs
    fields, read = model.module_.fields(inputs, np.arange(400))
    graph = nx.from_scipy_sparse_array(GRAPH.links.to_scipy())
    assert read[:, 0].all()
    assert 1 < read.sum(1).max() <= 5
    for centre, members in enumerate(fields.members.tolist()):
        assert members[0] == centre
        assert nx.is_connected(graph.subgraph(node for node in members if node >= 0))


def test_the_evaluator_reads_nothing_outside_the_field(model, monkeypatch):
    field, inputs = model.module_, model.fitted_.arrange(GRAPH)[0].inputs
    centre, chosen = np.array([7]), []
    choose = field._choose
    monkeypatch.setattr(
        field, "_choose", lambda reading: chosen.append(choose(reading)) or chosen[0]
    )
    before = field.predict(inputs, centre)
    fields, read = field.fields(inputs, centre)
    outside = np.setdiff1d(np.arange(400), fields.members[read])
    x, known = inputs.x.copy(), inputs.known.clone()
    x[outside], known[outside] = 3, 0
    assert_close(field.predict(replace(inputs, x=x, known=known), centre), before)
    x[fields.members[read][-1]] += 3
    assert not torch.allclose(field.predict(replace(inputs, x=x, known=known), centre), before)


def test_the_constructor_passes_over_false_links():
    noisy = false_links(GRAPH, 1, np.random.default_rng(0))
    model = foveal.NodeClassifier(method="field", field_size=4).fit(noisy)
    fields, read = model.module_.fields(model.fitted_.arrange(noisy)[0].inputs, np.arange(400))
    labels = GRAPH.table["label"].to_numpy()
    alike = (labels[fields.members] == labels[:, None])[:, 1:][read[:, 1:]].mean()
    assert alike > (labels[noisy.links.rows] == labels[noisy.links.indices]).mean() + 0.05


def test_a_far_node_is_joined_by_relays():
    adjacency, _ = foveal.read(nx.path_graph(6)).neighbours
    pools = Surroundings(adjacency, np.ones((6, 1), np.float32), np.ones(1, np.float32)).pools(
        np.array([0]), 6
    )
    fields, read = connect(pools, torch.tensor([[0, 3, -1]]))
    assert fields.members.tolist() == [[0, 1, 2, 3, -1, -1]]
    assert fields.via.tolist() == [[-1, 0, 1, 2, -1, -1]]
    assert read.tolist() == [[True, False, False, True, False, False]]


def test_contributions_add_up_to_the_score(evaluator, reading):
    energy, messages = evaluator.messages(reading)
    contributions = energy.softmax(1)[..., None] * messages
    assert_close(contributions.sum(1) + evaluator.bias, evaluator(reading))


def test_every_candidates_reward_is_exact(evaluator, reading):
    reading.present[:] = True
    growth = Growth.start(evaluator, reading).after(torch.full((6,), 2))
    for slot in (1, 3, 4):
        present = torch.isin(torch.arange(5), torch.tensor([0, 2, slot])).expand(6, -1)
        expected = evaluator(reading._replace(present=present))
        assert_close(growth.scores_with_each()[:, slot], expected, atol=1e-4, rtol=1e-4)


def test_opinions_come_from_a_network_that_never_saw_the_centre():
    # Each opinion is its network's number; nodes 0 and 1 train in folds 0 and 1.
    opinions = torch.arange(3.0).expand(3, 3)[..., None]
    beliefs = Beliefs(opinions, torch.tensor([[1.0], [1.0], [0.0]]), torch.tensor([0, 1, 2]))
    nodes = torch.tensor([[0, 1, 2], [2, 0, 1], [0, 1, 2]])
    said, labels = beliefs.of(nodes, blind=torch.tensor([False, False, True]))
    assert said[..., 0].tolist() == [[0, 0, 0], [2, 2, 2], [0, 1, 0]]
    assert labels[..., 0].tolist() == [[0, 1, 0], [0, 1, 1], [0, 0, 0]]


def test_it_learns_classes_that_link_to_other_classes():
    # The features alone give about 0.45.
    graph = paired_classes(np.random.default_rng(0), 1600)
    model = foveal.NodeClassifier(method="field").fit(graph, split="50/20/30")
    assert model.metrics_["test"]["accuracy"] > 0.6
