"""The parts of the graph methods, each against an oracle."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
import torch
from samples import shape_graphs
from sklearn.linear_model import Ridge

import foveal
from foveal.graph.adjacency import Adjacency
from foveal.kernels.surroundings import surroundings
from foveal.methods.blend import cautious_shares
from foveal.methods.graphs.colours import numbered, refined
from foveal.methods.graphs.structure import node_structure, usual_diameter
from foveal.methods.graphs.summaries import detail_columns, summarise
from foveal.nn import graph_recurrent
from foveal.nn.forest import Forest
from foveal.training.problem import Inputs, Problem
from foveal.training.ridge import solve_ridge
from foveal.training.tasks import Regression


def adjacency_of(graph):
    matrix = nx.to_scipy_sparse_array(graph, nodelist=sorted(graph))
    return Adjacency(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32))


def shortest_cycle(graph, node):
    others = graph.subgraph(set(graph) - {node})
    hops = dict(nx.all_pairs_shortest_path_length(others))
    ends = set(graph[node]) - {node}
    lengths = [hops[a][b] + 2 for a in ends for b in ends if a != b and b in hops[a]]
    return min((length for length in lengths if length <= 8), default=0)


@pytest.mark.parametrize("seed", range(6))
def test_return_rates_and_rings(seed):
    graph = nx.disjoint_union(
        nx.gnm_random_graph(25, 24 + 2 * seed, seed), nx.cycle_graph(5 + seed)
    )
    graph.add_edge(3, 3)
    links = adjacency_of(graph)
    returns, rings = surroundings(links.indptr, links.indices)
    walk = links.to_scipy().toarray() / np.maximum(links.degrees, 1)[:, None]
    powers = [np.linalg.matrix_power(walk, steps).diagonal() for steps in range(1, 9)]
    np.testing.assert_allclose(returns, np.transpose(powers), atol=1e-6)
    assert rings.tolist() == [shortest_cycle(graph, node) for node in sorted(graph)]


def test_walks_stop_short_of_a_hub():
    links = adjacency_of(nx.star_graph(25_000))
    assert not surroundings(links.indptr, links.indices)[0][:, 2:].any()


def test_the_usual_diameter_of_trees():
    trees = [nx.random_labeled_tree(size, seed=size) for size in (9, 30, 17)]
    links = adjacency_of(nx.disjoint_union_all(trees))
    found = usual_diameter(links, np.array([0, 9, 9, 39, 56]), np.arange(4))
    assert found == np.median([nx.diameter(tree) for tree in trees])


def test_shared_keys_count_the_matches_of_an_optimal_assignment():
    graph = nx.disjoint_union(*(nx.random_labeled_tree(30, seed=seed) for seed in (0, 1)))
    links, labels, owners = (
        adjacency_of(graph),
        np.arange(60, dtype=np.uint64) % 2,
        np.arange(60) // 30,
    )
    plain = [str(label) for label in labels]
    for colours in refined(labels, links, np.zeros(len(links.indices), np.uint64), 3):
        keys = numbered(colours, owners)[0]
        matches = (Counter(plain[:30]) & Counter(plain[30:])).total()
        assert len(set(keys[:30]) & set(keys[30:])) == matches
        assert len(set(colours)) == len(set(plain))
        plain = [f"{plain[v]}{sorted(plain[u] for u in graph[v])}" for v in range(60)]


def test_a_brief_summary_is_the_size_the_means_and_the_own_columns():
    graph = foveal.read(nx.path_graph(3))
    x, own = np.float32([[1], [2], [6]]), np.float32([[7]])
    inputs = Inputs(graph, x, np.ones((2, 2), np.float32), own, offsets=np.array([0, 3]))
    summary = summarise(inputs, np.array([0]), np.array([0]))[0][0]
    structure = node_structure(graph.neighbours[0]).mean(0)
    np.testing.assert_allclose(
        np.delete(summary, detail_columns(1, 2)), [3, 3, *structure, 7], 1e-6
    )


def test_ridge_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    x, y, weights = rng.normal(size=(40, 60)) / 8, rng.normal(size=(40, 2)), rng.random((40, 2))
    weights[::3, 1] = 0
    for column, ours in enumerate(solve_ridge(x, y, weights, 0.1).T):
        theirs = Ridge(0.1, fit_intercept=False).fit(x, y[:, column], weights[:, column]).coef_
        assert np.linalg.norm(ours - theirs) < 0.03 * np.linalg.norm(theirs)


@pytest.mark.parametrize(
    ("rows", "least", "most"), [(0, 0.49, 0.51), (2, 0.35, 0.65), (2000, 0.75, 0.85)]
)
def test_shares_leave_the_prior_as_rows_allow(rows, least, most):
    noise = torch.randn(3, rows, 1, generator=torch.Generator().manual_seed(0))
    problem = Problem(None, Regression(1), noise[0], torch.ones(rows), None, np.arange(rows), None)
    scores = [noise[0] + noise[1], noise[0] + 2 * noise[2]]  # Best blended four to one.
    assert least < cautious_shares(scores, [3, 3], problem)[0] < most


@pytest.mark.parametrize("method", ["wl-oa", "kernel"])
@pytest.mark.parametrize("targets", [1, 2])
def test_balanced_weights_lift_a_rare_class(method, targets):
    data, y = shape_graphs(100), np.random.default_rng(0).random((100, targets)) < 0.15
    shares = [
        foveal.GraphClassifier(method=method, class_weight=weights)
        .fit(data, y)
        .predict(data)
        .mean()
        for weights in (None, "balanced")
    ]
    assert shares[0] < 0.05 < 0.2 < shares[1]


@pytest.mark.parametrize(
    ("name", "value"), [("outputs", 10**10), ("roots", -1), ("branches", 0), ("branches", 9)]
)
def test_a_changed_forest_is_refused_and_not_followed(name, value):
    forest = Forest(1, trees=1, nodes=3)
    getattr(forest, name).fill_(value)
    with pytest.raises(IndexError):
        forest(torch.zeros(1, 2))


def test_depth_adds_no_weights_and_64_steps_train():
    shallow, deep = (
        foveal.GraphClassifier(method="recurrent", width=32, depth=depth, epochs=10).fit(
            shape_graphs(100)
        )
        for depth in (2, 64)
    )
    assert [w.shape for w in deep.module_.parameters()] == [
        w.shape for w in shallow.module_.parameters()
    ]
    assert deep.module_.steps >= 32
    assert deep.evaluate(shape_graphs(40, seed=1))["accuracy"] > 0.9


def test_checkpointing_keeps_less_and_gives_the_same_gradients(monkeypatch):
    torch.manual_seed(0)
    network = graph_recurrent.GraphRecurrent(3, 2, width=8, depth=9, edge_channels=2).eval()
    x, edge_index, edge_attr = torch.randn(20, 3), torch.randint(20, (2, 50)), torch.randn(50, 2)

    def run():
        kept = []
        with torch.autograd.graph.saved_tensors_hooks(lambda t: kept.append(t) or t, lambda t: t):
            out = network(x, edge_index, edge_attr=edge_attr).sum()
        return len(kept), torch.autograd.grad(out, list(network.parameters()))

    before, plain = run()
    monkeypatch.setattr(graph_recurrent, "MOST_KEPT_STATES", 0)
    after, recomputed = run()
    assert after < before / 2
    torch.testing.assert_close(recomputed, plain)
