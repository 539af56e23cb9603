import networkx as nx
import numpy as np
import polars as pl
import pytest

import foveal
from foveal.estimators.evaluating import evaluate
from foveal.estimators.links import as_pairs


def edge_table(graph):
    return pl.DataFrame(list(graph.edges), ["source", "target"], orient="row")


GEOMETRIC = nx.random_geometric_graph(200, 0.12, seed=0)
NODES, EDGES = pl.DataFrame({"id": range(200)}), edge_table(GEOMETRIC)


@pytest.fixture(scope="module")
def model():
    return foveal.LinkPredictor(epochs=8).fit(foveal.read(NODES, edges=EDGES))


def test_it_finds_the_links_of_a_geometric_graph(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = foveal.load(tmp_path / "model")
    assert isinstance(loaded, foveal.LinkPredictor)
    assert loaded.evaluate(foveal.read(NODES, edges=EDGES)) == model.metrics_["test"]
    assert model.metrics_["test"]["roc_auc"] > 0.95


def test_it_finds_nothing_in_a_random_graph():
    # Any trace of a pair's own edge would show here, in training or in the score.
    graph = foveal.read(NODES, edges=edge_table(nx.gnm_random_graph(200, 1500, seed=0)))
    model = foveal.LinkPredictor(epochs=4).fit(graph, split="60/10/30")
    assert model.metrics_["test"]["roc_auc"] == pytest.approx(0.5, abs=0.07)


def test_a_pairs_own_edge_and_the_order_of_its_ends_do_not_count(model):
    pair = EDGES[:1]
    swapped = pair.rename({"source": "target", "target": "source"})
    results = [
        model.predict_proba(foveal.read(asked, pairs=True, nodes=NODES, edges=edges))
        for asked, edges in ((pair, EDGES), (pair, EDGES[1:]), (swapped, EDGES))
    ]
    np.testing.assert_allclose(results[1:], [results[0]] * 2, atol=1e-6)


def test_the_edges_of_held_out_pairs_do_not_reach_training():
    others = edge_table(nx.difference(nx.gnm_random_graph(200, 150, seed=1), GEOMETRIC))[:100]
    pairs = pl.concat([EDGES[:100], others]).with_columns(linked=pl.int_range(200) < 100)
    rows = np.arange(200)
    split = (rows % 5 > 1, rows % 5 == 1, rows % 5 == 0)
    kept = EDGES.filter((pl.int_range(len(EDGES)) >= 100) | (pl.int_range(len(EDGES)) % 5 > 1))
    weights = [
        foveal.LinkPredictor(epochs=2)
        .fit(foveal.read(pairs, pairs=True, nodes=NODES, edges=edges), target="linked", split=split)
        .module_.state_dict()
        for edges in (EDGES, kept)
    ]
    assert all(weights[0][name].equal(weights[1][name]) for name in weights[0])


def test_direction_is_learned_where_it_is_kept():
    rng = np.random.default_rng(0)
    nodes = NODES.with_columns(height=rng.normal(size=200))
    ends = rng.integers(200, size=(600, 2))
    height = nodes["height"].to_numpy()
    pairs = pl.DataFrame(
        {"source": ends[:, 0], "target": ends[:, 1], "up": height[ends[:, 0]] < height[ends[:, 1]]}
    )
    data = foveal.read(pairs, pairs=True, nodes=nodes, edges=EDGES, directed=True, target="up")
    assert foveal.LinkPredictor(epochs=20).fit(data).metrics_["test"]["roc_auc"] > 0.85


def test_on_its_own_graph_predict_hides_the_held_out_links_too(model):
    graph = foveal.read(NODES, edges=EDGES)
    arranged, familiar = model.fitted_.arrange(as_pairs(graph))
    assert familiar
    assert arranged.inputs.graph.num_edges == model.metrics_["rows"]["train"] / 2
    assert len(model.predict(graph)) == len(EDGES)


def test_listed_non_links_are_never_taken_for_links(model):
    others = edge_table(nx.complement(GEOMETRIC))[::200]
    pairs = pl.concat([EDGES[:50].with_columns(link=1), others.with_columns(link=0)])
    data = foveal.read(pairs, pairs=True, nodes=NODES, edges=EDGES)
    evaluation = evaluate(model.fitted_, data)
    assert evaluation.rows == len(pairs)
    assert evaluation.metrics["roc_auc"] > 0.9
    with pytest.raises(foveal.InputError, match="--target or --ignore"):
        foveal.LinkPredictor().fit(data)
    with pytest.raises(foveal.InputError, match="only the class"):
        foveal.LinkPredictor().fit(
            foveal.read(pairs[50:], pairs=True, nodes=NODES, edges=EDGES), target="link"
        )


def test_a_time_split_keeps_later_nodes_out_of_the_samples_and_the_encoder():
    dated = EDGES.with_columns(day=pl.max_horizontal("source", "target"))
    nodes = NODES.with_columns(size=np.random.default_rng(0).normal(size=200))
    changed = nodes.with_columns(size=pl.when(pl.col("id") > 196).then(50.0).otherwise("size"))
    models = [
        foveal.LinkPredictor(epochs=3).fit(foveal.read(table, edges=dated), split="time:day")
        for table in (nodes, changed)
    ]
    assert models[0].fitted_.encoder.to_json() == models[1].fitted_.encoder.to_json()
    weights = [model.module_.state_dict() for model in models]
    assert all(weights[0][name].equal(weights[1][name]) for name in weights[0])
    assert models[0].evaluate(foveal.read(nodes, edges=dated)) == models[0].metrics_["test"]
