"""Planted patterns that a method must find, and answers that can be worked out by hand."""

import networkx as nx
import numpy as np
import polars as pl
import pytest
import torch
from samples import community_graph, community_tables, marked_trees
from sklearn.ensemble import HistGradientBoostingClassifier

import foveal
from foveal.fields.exploration import fixed_draws, random_policy
from foveal.graph.fields import closed_neighbourhoods, grow
from foveal.methods.blend import blend_shares
from foveal.nn.forest import Forest


def test_the_trained_constructor_reaches_marked_nodes_two_hops_away():
    graph, centres, marked = marked_trees()
    config = {
        "head": "state-aware", "shaping": "discounted", "rate": 0.02, "dropout": 0,
        "constructor_steps": 2, "target_interval": 10,
        "exploration_epochs": 40, "exploration_floor": 0.3,
    }  # fmt: skip
    model = foveal.NodeClassifier(
        method="grarf", field_size=2, width=32, epochs=40, patience=0, batch_size=128, config=config
    ).fit(graph)
    x, edge_index = torch.tensor(model.fitted_.encoder.encode(graph).x), graph.to_pyg().edge_index
    trained = model.module_.fields(x, edge_index).members[centres]
    at_random = random_policy(closed_neighbourhoods(edge_index, len(graph)), fixed_draws)
    untrained = grow(at_random, torch.tensor(centres), 2).members
    assert (trained.numpy() == marked[:, None]).any(1).mean() > 0.85
    assert (untrained.numpy() == marked[:, None]).any(1).mean() < 0.1
    assert model.metrics_["test"]["accuracy"] > 0.85


def sums_along_edges(directed):
    rng = np.random.default_rng(0)
    sources, targets = np.array(nx.gnm_random_graph(3000, 6000, seed=0, directed=True).edges).T
    value, sign = rng.normal(size=3000), rng.choice([-1.0, 1.0], 6000)
    nodes = pl.DataFrame({"id": range(3000), "value": value})
    edges = pl.DataFrame({"source": sources, "target": targets, "sign": sign})
    return foveal.read(nodes, edges=edges, directed=directed), sources, targets, value, sign


def r2_of_recurrent(graph, y):
    config = {"dropout": 0, "evidence": False}
    model = foveal.NodeRegressor(method="recurrent", width=16, depth=1, epochs=150, config=config)
    return model.fit(graph, y).metrics_["test"]["r2"]


def test_recurrent_reads_edge_features():
    graph, sources, targets, value, sign = sums_along_edges(directed=True)
    assert r2_of_recurrent(graph, np.bincount(targets, sign * value[sources], 3000)) > 0.7


def test_recurrent_reads_both_directions_and_tells_them_apart():
    graph, sources, targets, value, _ = sums_along_edges(directed=True)
    y = np.bincount(targets, value[sources], 3000) - np.bincount(sources, value[targets], 3000)
    assert r2_of_recurrent(graph, y) > 0.7
    assert r2_of_recurrent(sums_along_edges(directed=False)[0], y) < 0.2


def test_depth_costs_recurrent_no_weights():
    sizes = {
        sum(w.numel() for w in foveal.nn.Recurrent(5, 2, depth=k).parameters()) for k in (1, 64)
    }
    assert len(sizes) == 1


def test_auto_says_whether_the_graph_helps():
    helped = foveal.NodeClassifier(effort="low").fit(community_graph(), split="50/30/20")
    assert helped.metrics_["remarks"][0].startswith("Chosen: ")
    assert "The graph helps" in helped.metrics_["remarks"][1]
    nodes, _ = community_tables()
    unrelated = foveal.read(nodes, edges=community_tables(seed=1)[1], target="label")
    idle = foveal.NodeClassifier(effort="low").fit(unrelated, split="50/30/20")
    assert "The graph adds nothing" in idle.metrics_["remarks"][1]


def test_a_blend_cancels_opposite_errors_and_leaves_out_a_useless_model():
    scores = [torch.tensor([1.0]), torch.tensor([-1.0]), torch.tensor([9.0])]
    assert blend_shares(scores, lambda blend: -float(blend.square())) == [0.5, 0.5, 0]


def test_label_spreading_takes_the_nearer_label():
    graph, labels = foveal.read(nx.path_graph(6)), ["a", None, None, None, None, "b"]
    model = foveal.NodeClassifier(method="label-spreading").fit(graph, labels, split="100/0/0")
    # Each end is hidden from itself, and so takes the other's label.
    assert model.predict(graph).tolist() == list("baabba")


@pytest.mark.parametrize("classes", [2, 3])
def test_stored_trees_give_scikit_learns_scores(classes):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(200, 4)).astype(np.float32), rng.integers(classes, size=200)
    booster = HistGradientBoostingClassifier(max_iter=5).fit(x, y)
    trees = [(n, tree.nodes) for one in booster._predictors for n, tree in enumerate(one)]
    scores = Forest.from_trees(booster._baseline_prediction[0], trees)(torch.tensor(x))
    np.testing.assert_allclose(scores.squeeze(), booster.decision_function(x), atol=1e-6)


def test_trees_gain_from_their_neighbours_averages():
    graph = community_graph(500)
    models = (
        foveal.NodeClassifier(method="trees", config={"neighbours": n}) for n in (True, False)
    )
    with_them, without = (
        m.fit(graph, split="50/20/30").metrics_["test"]["accuracy"] for m in models
    )
    assert with_them > without + 0.15
    assert without > 0.45
