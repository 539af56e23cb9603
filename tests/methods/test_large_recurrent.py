"""`recurrent` on samples and step by step, against whole passes with the same weights."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import torch
from samples import community_graph
from scipy import sparse
from torch.testing import assert_close

import foveal
from foveal.graph import scratch
from foveal.graph.adjacency import Adjacency
from foveal.graph.graph import Graph, numbered_ids
from foveal.graph.lazy_rows import LazyRows
from foveal.methods import (
    neighbourhoods,
    recurrent_reasons,
    recurrent_sizes,
    recurrent_stepwise,
    whole_graph,
)
from foveal.methods.reasons import OTHER_NODES, contrast
from foveal.methods.recurrent_sampled import sampled_scores
from foveal.methods.table import find_method
from foveal.training.options import Options
from foveal.training.problem import Inputs
from foveal.training.tasks import Classification

TASK = Classification(3)


def inputs_of(sources, targets, count, *, directed=False, rich=False):
    """Half of the nodes have labels. `rich` has edge features, and sparse and lazy rows."""
    rng, empty = np.random.default_rng(0), np.empty(0, int)
    graph = Graph(numbered_ids(count), Adjacency.from_pairs(empty, empty, count)[0], directed)
    pairs = np.unique(np.sort([sources, targets], 0), axis=1)
    pairs = np.where(rng.random(pairs.shape[1]) < 0.5, pairs, pairs[::-1])
    graph = graph.with_edges(*pairs, pl.DataFrame())
    x = rng.normal(size=(count, 5)).astype(np.float32)
    known = torch.from_numpy(rng.integers(-3, 3, count).clip(-1))
    if not rich:
        return Inputs(graph, x, known=known)
    edge_attr = rng.normal(size=(graph.num_edges, 2)).astype(np.float32)
    return Inputs(
        graph,
        LazyRows(sparse.csr_array(x.clip(0)).__getitem__, count),
        LazyRows(edge_attr.__getitem__, len(edge_attr)),
        known=known,
    )


def tangle(**kind):
    """Two components, one with a hub and a self-loop, and isolated nodes."""
    rng = np.random.default_rng(1)
    hub = np.stack([np.zeros(20, int), np.arange(20)])
    pairs = np.hstack([rng.integers(41, size=(2, 60)), rng.integers(41, 70, (2, 40)), hub])
    return inputs_of(*pairs, 75, **kind)


def path(count):
    return inputs_of(np.arange(count - 1), np.arange(1, count), count)


def model_for(inputs, name="recurrent", **options):
    torch.manual_seed(0)
    method = find_method(name, "node")
    options = method.defaults.updated({"width": 8, "depth": 3} | options)
    return method.build(inputs.shape, TASK, options).eval()


def rows_through(module):
    seen = []
    module.register_forward_hook(lambda _module, _inputs, out: seen.append(len(out)))
    return seen


@pytest.fixture(params=[(False, False), (False, True), (True, False), (True, True)], ids=str)
def inputs(request):
    return tangle(directed=request.param[0], rich=request.param[1])


def test_steps_in_chunks_equal_whole_passes(inputs, monkeypatch):
    monkeypatch.setattr(whole_graph, "_PART_NODES", 20)
    model, rows = model_for(inputs), np.random.default_rng(0).integers(75, size=120)
    scores, vectors = model.predict(inputs, rows), model.embedder(inputs)(rows)
    monkeypatch.setattr(recurrent_sizes, "MOST_CELLS", 0)
    monkeypatch.setattr(recurrent_stepwise, "CELLS_AT_ONCE", 100)
    monkeypatch.setattr(neighbourhoods, "ENTRIES_AT_ONCE", 13)
    monkeypatch.setattr(scratch, "MOST_IN_MEMORY", 200)
    monkeypatch.setattr(whole_graph, "Parts", None)
    assert_close(model.predict(inputs, rows), scores)
    assert_close(model.embedder(inputs)(rows), vectors)
    predictor = model.predictor(inputs)
    assert_close(torch.cat([predictor(piece) for piece in np.split(rows, 40)]), scores)
    assert predictor(rows[:0]).shape == (0, 3)


def test_a_few_rows_touch_only_what_can_reach_them():
    inputs, read = path(1000), []
    lazy = LazyRows(lambda rows: read.append(rows) or inputs.x[rows], 1000)
    model = model_for(inputs, fan_out=1)
    computed = rows_through(model.network.cell)
    model.predict(replace(inputs, x=lazy), np.array([500]))
    assert sorted(np.concatenate(read[1:])) == list(range(497, 504))
    assert computed == [5, 3, 1]


@pytest.mark.parametrize(("name", "fan_out"), [("recurrent", 0), ("recurrent", 1), ("sage", 0)])
def test_pieces_cost_about_one_set_of_passes(name, fan_out):
    inputs = tangle(rich=True)
    model = model_for(inputs, name, fan_out=fan_out)
    computed = rows_through(model.first if name == "sage" else model.network.embed)
    at_once = model.predict(inputs, np.arange(75))
    one_set, predictor = sum(computed), model.predictor(inputs)
    assert_close(torch.cat([predictor(np.array([row])) for row in range(75)]), at_once)
    assert sum(computed) - one_set <= one_set * (2 if fan_out else 1)


def test_a_sample_of_every_edge_gives_the_whole_graphs_scores_and_gradients(inputs):
    model, rows, rng = model_for(inputs), np.array([30, 0, 74, 50]), np.random.default_rng(0)
    evidence = model.evidence(inputs.known)
    sampled = sampled_scores(model.network, inputs, evidence, rows, 64, rng)
    hidden = inputs.known.index_fill(0, torch.from_numpy(rows), -1)
    whole = model.scorer(replace(inputs, known=hidden))(rows)
    assert_close(sampled, whole)
    weights = list(model.parameters())
    assert_close(*(torch.autograd.grad(one.square().sum(), weights) for one in (sampled, whole)))


def test_a_sample_keeps_true_degrees():
    # The leaves are alike, so any of them stand for all.
    star = inputs_of(np.zeros(50, int), np.arange(1, 51), 51)
    star = replace(star, x=np.ones_like(star.x), known=None)
    model, hub, rng = model_for(star), np.array([0]), np.random.default_rng(0)
    sampled = sampled_scores(model.network, star, model.evidence(None), hub, 2, rng)
    assert_close(sampled, model.predict(star, hub))


@pytest.mark.parametrize("fan_out", [256, 2])
def test_reasons_add_up_to_the_true_score(inputs, monkeypatch, fan_out):
    monkeypatch.setattr(recurrent_reasons, "EXPLAINED_FAN_OUT", fan_out)
    whole, explain = model_for(inputs), model_for(inputs, fan_out=1).explainer(inputs)
    for row in (0, 9, 74):
        scores, reasons = whole.predict(inputs, np.array([row]))[0], explain(row, 1)
        assert_close(explain.scores(row), scores)
        change = reasons.contributions.sum() + sum(reasons.other.values())
        score = float(scores @ contrast(TASK, 1))
        assert change == pytest.approx(score - reasons.base, rel=0.02, abs=2e-3)
        if fan_out > 2:
            true = whole.explainer(inputs)(row, 1)
            found, wanted = (np.bincount(r.nodes, r.contributions, 75) for r in (reasons, true))
            np.testing.assert_allclose(found, wanted, atol=1e-4)
            assert not reasons.other


def test_a_drawn_neighbour_gets_no_credit_for_the_others(monkeypatch):
    star = inputs_of(np.zeros(50, int), np.arange(1, 51), 51)
    star = replace(star, x=np.ones_like(star.x), known=None)
    monkeypatch.setattr(recurrent_reasons, "EXPLAINED_FAN_OUT", 5)
    true, found = (model_for(star, depth=1, fan_out=k).explainer(star)(0, 1) for k in (0, 1))
    # The paths of integration differ, so the shares are near and not equal.
    assert found.contributions[1:] == pytest.approx(true.contributions[1:6], rel=0.5)
    assert found.other[OTHER_NODES] == pytest.approx(true.contributions[6:].sum(), rel=0.5)


@pytest.mark.parametrize(
    ("nodes", "edges", "width", "depth", "expected"),
    [
        (37_700, 289_003, 128, 4, False),
        (11_758, 519_000, 32, 10, False),
        (56_944, 818_716, 256, 4, False),
        (10**6, 10**6, 64, 2, True),
        (10**5, 10**8, 64, 2, True),
    ],
)
def test_the_rule_on_size(nodes, edges, width, depth, expected):
    links = SimpleNamespace(indices=range(edges))
    inputs = Inputs(Graph(range(nodes), links), None)
    assert recurrent_sizes.samples(inputs, Options(width=width, depth=depth)) == expected


def test_states_on_disk_need_no_memory():
    def needed(name, nodes):
        graph = Graph(range(nodes), SimpleNamespace(indices=range(10 * nodes)))
        inputs = Inputs(graph, np.broadcast_to(np.float32(0), (nodes, 64)))
        return model_for(inputs, name, width=64, depth=4).working_bytes(inputs, training=True)

    assert needed("recurrent", 10**7) < needed("recurrent", 4 * 10**6) < 4e9
    assert needed("gcn", 10**7) > 5e10


def test_sampled_training_learns_from_the_graph():
    graph = community_graph(400)
    ours, table = (
        foveal.NodeClassifier(method=method, epochs=8, width=16, config={"fan_out": 4})
        .fit(graph, split="50/20/30")
        .metrics_["test"]["accuracy"]
        for method in ("recurrent", "mlp")
    )
    assert ours > 0.85 > table + 0.1
