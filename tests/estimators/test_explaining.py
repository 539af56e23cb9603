"""What must hold of an explanation, whichever method gave it."""

import json

import networkx as nx
import numpy as np
import polars as pl
import pytest
from explanations import planted, top_of
from samples import community_tables, shape_graphs

import foveal
from foveal.estimators import explaining_paths
from foveal.estimators.explaining import explain
from foveal.estimators.links import as_pairs
from foveal.methods.reasons import CENTRE, REMAINDER, Reasons
from foveal.methods.table import METHODS

VARIANTS = {name: {"method": name} for name in METHODS["node"]} | {
    "grarf": {"method": "grarf", "config": {"constructor_steps": 1}},
    "q-learning": {"method": "field", "config": {"constructor": "q-learning"}},
    "induced": {"method": "field", "config": {"evaluator": "recurrent"}},
}
EXACT = {"field", "q-learning", "pagerank-field"}
QUICK = {"epochs": 2, "width": 8, "field_size": 3}
NODES, EDGES = community_tables(70)
# Out of order, so that the model's numbers are not the user's; and one node is alone.
NODES = NODES.reverse()
EDGES = EDGES[::2].filter(pl.col("source") != "n69", pl.col("target") != "n69")
GRAPH, NETWORK = foveal.read(NODES, edges=EDGES, target="label"), nx.Graph(EDGES.rows())
SOME = ["n69", "n3", "n40", "n11"]


def check(one, network=NETWORK, centres=None):
    parts = sum(c.contribution for c in one.field) + sum(one.other.values())
    assert one.base + parts == pytest.approx(one.score, abs=1e-9)
    allowed = 0.01 * max(abs(one.score - one.base), 0.1) * one.approximate
    assert abs(one.other.get(REMAINDER, 0)) <= allowed
    hops = {c.id: c.hop for c in one.field}
    assert len(hops) == len(one.field)
    assert [c.id for c in one.field if c.via is None] == (centres or [one.id])
    for c in one.field:
        assert c.hop == (0 if c.via is None else hops[c.via] + 1)
        assert c.via is None or network.has_edge(c.id, c.via)
    json.dumps(one.to_json(), allow_nan=False)


# These differ from `sage` in a library's layer alone.
@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.slow] * (n in ("gat", "gin"))) for n in VARIANTS]
)
def test_every_node_method(name):
    model = foveal.NodeClassifier(**VARIANTS[name], **QUICK).fit(GRAPH)
    found = list(explain(model.fitted_, GRAPH, SOME))
    rows = [GRAPH.ids.index_of(item) for item in SOME]
    assert [one.id for one in found] == SOME
    assert [one.prediction for one in found] == model.predict(GRAPH)[rows].tolist()
    if name not in ("auto", "trees"):
        assert {one.approximate for one in found} == {name not in EXACT}
    for one in found:
        check(one)
        assert model.fitted_.model.uses_labels or not any(c.label for c in one.field)
    assert name != "trees" or list(found[0].other) == ["trees"]
    assert list(explain(model.fitted_, GRAPH, SOME[2:3])) == found[2:3]
    inputs = model.fitted_.arrange(GRAPH)[0].inputs
    logits = model.fitted_.model.predict(inputs, np.array([69, 3, 40, 11]))
    assert [one.score for one in found] == pytest.approx(logits.amax(1) - logits.mean(1), abs=1e-4)
    vectors = model.fitted_.model.embedder(inputs)(np.arange(70))
    np.testing.assert_allclose(
        model.fitted_.model.embedder(inputs)(np.array([40, 3])), vectors[[40, 3]], atol=1e-5
    )


@pytest.fixture(scope="module")
def field():
    return foveal.NodeClassifier(method="field", **QUICK).fit(GRAPH).fitted_


def test_only_labels_that_the_model_may_know_are_shown(field):
    shown = {c.id: c.label for one in explain(field, GRAPH, None) for c in one.field if c.label}
    train = {f"n{number}" for number in field.memory.split.train.tolist()}
    assert shown and set(shown) <= train
    assert shown.items() <= dict(NODES.select("id", "label").rows()).items()
    other = foveal.read(NODES.rename({"label": "seen"}), edges=EDGES[1:], ignore="seen")
    assert not any(c.label for one in explain(field, other, SOME) for c in one.field)
    for one in explain(field, other, SOME, known=["seen"]):
        assert [c.label is None for c in one.field] == [c.hop == 0 for c in one.field]


def test_unknown_ids_are_refused_before_any_is_explained(field):
    with pytest.raises(foveal.InputError, match="no item 'n70'"):
        explain(field, GRAPH, ["n1", "n70"])


def test_values_are_in_the_users_units():
    nodes = NODES.select("id", "a", "b", u=1000 + 50 * pl.col("c"), w=-pl.col("a"))
    graph = foveal.read(nodes, edges=EDGES, target=["u", "w"])
    model = foveal.NodeRegressor(method="field", **QUICK).fit(graph)
    found = list(explain(model.fitted_, graph, ["n3"]))
    assert [one.target for one in found] == ["u", "w"]
    for one, value in zip(found, model.predict(graph)[66], strict=True):
        check(one)
        assert [one.score, one.prediction] == pytest.approx([value, value], rel=1e-5)
    assert found[0].base == pytest.approx(1000, abs=50)
    assert set(found[0].columns) == {"a", "b"}


def test_a_no_is_explained_as_a_no():
    nodes = NODES.select("id", "a", "b", u=pl.col("a") > 0, w=pl.col("a") < 0)
    graph = foveal.read(nodes, edges=EDGES, target=["u", "w"])
    fitted = foveal.NodeClassifier(method="mlp", epochs=10).fit(graph).fitted_
    found = list(explain(fitted, graph, SOME))
    assert len({one.prediction for one in found}) == 2
    for one in found:
        check(one)
        assert one.score > 0


def test_a_pair_has_two_centres():
    pairs = as_pairs(GRAPH)
    fitted = foveal.LinkPredictor(**QUICK).fit(GRAPH).fitted_
    for one in explain(fitted, GRAPH, pairs.ids[:6].to_list()):
        check(one, centres=one.id.split())
    assert fitted.model.embedder(fitted.arrange(pairs)[0].inputs)(np.arange(3)).shape == (3, 64)


def test_a_whole_graph_lists_its_nodes_and_edges():
    graphs = shape_graphs(20)
    fitted = foveal.GraphClassifier(effort="low", epochs=1, width=8).fit(graphs).fitted_
    (one,) = explain(fitted, graphs, ["g3"])
    assert "kernel" in one.other and not any(":" in name for name in one.other)
    size = int(np.diff(graphs.offsets)[3])
    assert [(c.id, c.hop, c.via) for c in one.field] == [(str(n), None, None) for n in range(size)]
    assert nx.utils.edges_equal(one.edges, nx.cycle_graph(map(str, range(size))).edges)
    parts = sum(c.contribution for c in one.field) + sum(one.other.values())
    assert one.base + parts == pytest.approx(one.score)


def test_far_nodes_are_joined_and_the_smallest_are_summed(monkeypatch):
    monkeypatch.setattr(explaining_paths, "MOST_LISTED", 1)
    path, _ = foveal.read(nx.path_graph(7)).neighbours
    reasons = Reasons(0.0, np.array([6, 4, 2, 5]), np.array([0.25, -8.0, 1.0, 0.5]))
    members, unlisted = explaining_paths.joined(reasons, path, np.array([1]))
    assert members == [(0, 1, CENTRE, 0), (1, 2, 1, 1), (2, 3, 2, 0), (3, 4, 3, -8)]
    assert unlisted == 0.75


def test_the_deciding_nodes_contribute_most():
    graph, roots, deciding = planted(np.random.default_rng(0), trees=80, classes=3)
    # The field holds the whole tree, so that no deciding node goes unread.
    model = foveal.NodeClassifier(method="field", field_size=20).fit(graph, split="60/10/30")
    test = np.isin(roots, model.fitted_.memory.split.test)
    tops = [top_of(one) for one in explain(model.fitted_, graph, roots[test].astype(str))]
    assert np.isin(tops, deciding).mean() >= 0.9


def test_an_unreadable_molecule_gives_its_error():
    pytest.importorskip("rdkit")
    smiles = ["C" * size + end for size in range(1, 8) for end in ("O", "N")] + ["C(("]
    molecules = foveal.read(pl.DataFrame({"smiles": smiles, "y": range(15)}), target="y")
    model = foveal.GraphRegressor(method="drgnn", epochs=1, width=8).fit(molecules, split="random")
    bad, good = explain(model.fitted_, molecules, ["14", "2"])
    assert bad.error and bad.to_json()["score"] is None
    assert (good.smiles, good.error, [c.id for c in good.field]) == ("CCO", None, ["0", "1", "2"])
    assert good.score == pytest.approx(model.predict(molecules)[2], abs=1e-4)
    assert next(explain(model.fitted_, molecules, ["14"])).error == bad.error
