"""The rules on what a model may know."""

import numpy as np
import polars as pl
import pytest
import torch
from samples import community_tables

import foveal

PARTS = (np.arange(160), np.arange(160, 200), np.arange(200, 240))


def fit(nodes, edges, method="field", split=PARTS, epochs=6):
    model = foveal.NodeClassifier(method=method, epochs=epochs, width=8)
    return model.fit(foveal.read(nodes, edges=edges), target="label", split=split)


def assert_same_weights(left, right):
    ours, theirs = left.module_.state_dict(), right.module_.state_dict()
    assert all(ours[name].equal(theirs[name]) for name in ours)


def test_encoders_learn_nothing_from_validation_or_test_rows():
    nodes, edges = community_tables()
    shifted = nodes.with_columns(a=pl.col("a") + 50 * (pl.int_range(240) >= 160))
    states = [fit(table, edges, "mlp").fitted_.encoder.to_json() for table in (nodes, shifted)]
    assert states[0] == states[1]


@pytest.mark.parametrize("method", ["field", "recurrent", "label-spreading"])
class TestEvidence:
    def test_on_the_same_data_it_is_the_stored_training_labels(self, method):
        nodes, edges = community_tables()
        model = fit(nodes, edges, method)
        given = nodes.with_columns(hint=nodes["label"].clone().scatter(np.arange(160, 240), None))
        stored = model.predict_proba(foveal.read(nodes.drop("label"), edges=edges))
        graph = foveal.read(given, edges=edges)
        np.testing.assert_array_equal(stored, model.predict_proba(graph, known="hint"))
        np.testing.assert_array_equal(stored, model.predict_proba(graph))
        assert not np.allclose(stored, model.predict_proba(graph, known="label"))

    def test_on_other_data_it_is_what_known_gives(self, method):
        model = fit(*community_tables(), method, epochs=50)
        nodes, edges = community_tables(seed=5)
        graph = foveal.read(nodes, edges=edges, target="label")
        blind = model.predict_proba(foveal.read(nodes.drop("label"), edges=edges))
        np.testing.assert_array_equal(model.predict_proba(graph), blind)
        truth = np.searchsorted(model.classes_, nodes["label"])
        helped = model.predict_proba(graph, known="label")
        assert helped[range(240), truth].mean() > blind[range(240), truth].mean()


@pytest.mark.parametrize("method", ["field", "recurrent", "grarf", "gcn"])
def test_a_time_split_hides_later_nodes_and_edges(method):
    nodes, edges = community_tables()
    nodes = nodes.with_columns(day=pl.int_range(240) // 4)
    later = pl.int_range(240) >= 216
    changed = nodes.with_columns(a=pl.when(later).then(9.0).otherwise("a"))
    extra = pl.DataFrame({"source": ["n0", "n5"], "target": ["n239", "n1"], "day": [0, 59]})
    dated = edges.with_columns(day=pl.lit(0, pl.Int64))
    first = fit(nodes, dated, method, "time:day")
    assert first.metrics_["rows"] == {"train": 192, "val": 24, "test": 24}
    assert first.fitted_.encoder.kinds["day"] == "ignored"
    assert_same_weights(first, fit(changed, pl.concat([dated, extra]), method, "time:day"))


def test_a_group_split_scores_whole_groups():
    nodes, edges = community_tables()
    model = fit(nodes.with_columns(site=pl.int_range(240) % 10), edges, "mlp", "group:site")
    assert [len(set(rows % 10)) for rows in model.fitted_.memory.split] == [8, 1, 1]


def test_a_random_split_does_not_depend_on_the_order_of_rows():
    nodes, edges = community_tables()
    assert_same_weights(fit(nodes, edges, split=None), fit(nodes.reverse(), edges, split=None))


def test_test_rows_may_be_unlabelled():
    nodes, edges = community_tables()
    nodes = nodes.with_columns(nodes["label"].scatter(PARTS[2], None))
    model = fit(nodes, edges, "mlp")
    assert model.metrics_["test"] == {}
    with pytest.raises(foveal.InputError, match="no test row"):
        model.evaluate(foveal.read(nodes, edges=edges))


def test_a_later_repeat_of_an_edge_changes_nothing_in_training():
    nodes, edges = community_tables()
    nodes, edges = nodes.with_columns(day=pl.int_range(240)), edges.with_columns(when=0, amount=1.0)
    edges = edges.with_columns(amount=pl.int_range(len(edges)) % 7 / 2)
    repeats = edges.head(50).with_columns(when=239, amount=9.0)
    tables = (edges, pl.concat([edges, repeats]))
    assert_same_weights(*(fit(nodes, table, "recurrent", "time:day,when") for table in tables))
    with pytest.warns(UserWarning, match="the edges have no column 'day'"):
        fit(nodes, edges, "mlp", "time:day")


def test_labels_of_weight_zero_are_no_evidence():
    nodes, edges = community_tables()
    nodes = nodes.with_columns(w=pl.int_range(240) % 4)
    changed = nodes.with_columns(label=pl.when(w=0).then(pl.lit("red")).otherwise("label"))
    model = foveal.NodeClassifier(method="label-spreading", weight="w")
    graphs = (foveal.read(table, edges=edges, target="label") for table in (nodes, changed))
    np.testing.assert_array_equal(*(model.fit(g, split=PARTS).predict_proba(g) for g in graphs))


def test_test_labels_are_no_evidence_in_a_score_even_with_known():
    nodes, edges = community_tables()
    model = fit(nodes, edges, "label-spreading")
    only_test = nodes.with_columns(hint=nodes["label"].clone().scatter(np.arange(200), None))
    nothing = nodes.with_columns(hint=pl.lit(None, pl.String))
    graphs = (foveal.read(table, edges=edges) for table in (only_test, nothing))
    with_them, without = (model.evaluate(graph, known="hint") for graph in graphs)
    assert with_them == without


def test_unused_labels_and_unused_splits_are_pointed_out():
    model = fit(*community_tables(), "label-spreading")
    nodes, edges = community_tables(seed=1)
    graph = foveal.read(nodes, edges=edges, target="label")
    with pytest.warns(UserWarning, match="--known"):
        model.predict(graph)
    data = graph.to_pyg()
    data.train_mask, data.val_mask, data.test_mask = (
        torch.arange(240) % 3 == torch.arange(3)[:, None]
    )
    with pytest.warns(UserWarning, match="give fold '0'"):
        model.fit(data)
    assert model.fit(data, fold=0).metrics_["rows"]["train"] == 80
