import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import torch
from samples import community_graph, community_tables, shape_graphs
from sklearn.exceptions import NotFittedError
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_score
from torch_geometric.data import Data

import foveal

QUICK = {"method": "mlp", "epochs": 30, "batch_size": 32}


def test_every_public_name_is_there():
    assert all(getattr(foveal, name).__name__ == name for name in foveal.__all__)
    assert all(issubclass(getattr(foveal.nn, name), torch.nn.Module) for name in foveal.nn.__all__)


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        ([7, 3, None, 3] * 10, [3, 7]),
        (np.array([True, False] * 20), [False, True]),
        (pd.Series(["a", "b", pd.NA, "c"] * 10), ["a", "b", "c"]),
        (torch.arange(40) % 3, [0, 1, 2]),
    ],
)
def test_classes_come_back_as_given(y, classes, tmp_path):
    graph = community_graph(40)
    foveal.NodeClassifier(method="mlp", epochs=1).fit(graph, y).save(tmp_path / "model")
    model = foveal.load(tmp_path / "model")
    assert model.classes_.tolist() == classes
    assert set(model.predict(graph).tolist()) <= set(classes)
    assert model.fitted_.encoder.kinds["label"] == "ignored"


def test_pytorch_geometric_data_goes_straight_in_and_the_module_comes_out():
    torch.manual_seed(0)
    data = Data(x=torch.rand(30, 4), edge_index=torch.randint(30, (2, 60)), y=torch.arange(30) % 2)
    model = foveal.NodeClassifier(method="grarf", epochs=1, width=8).fit(data)
    assert isinstance(model.module_, foveal.nn.GRARF)
    direct = model.fitted_.labels.expected(model.module_(data.x, data.edge_index).detach())
    np.testing.assert_allclose(direct, model.predict_proba(data), atol=1e-6)


def test_regression_answers_in_the_users_units():
    nodes, edges = community_tables()
    graph = foveal.read(nodes.with_columns(price=5e6 + 1e5 * pl.col("a")), edges=edges)
    model = foveal.NodeRegressor(**QUICK, config={"input_dropout": 0}).fit(graph, target="price")
    assert model.evaluate(graph)["rmse"] < 2e4


def test_class_and_row_weights_move_the_predictions():
    nodes, edges = community_tables()
    rare = np.arange(240) % 10 == 0
    graph = foveal.read(nodes.with_columns(w=np.where(rare, 9, 1)), edges=edges, ignore="w")

    def alarms(**weights):
        return foveal.NodeClassifier(**QUICK, **weights).fit(graph, rare).predict(graph).mean()

    assert alarms() < 0.05
    for weights in ({"class_weight": "balanced"}, {"class_weight": {True: 9}}, {"weight": "w"}):
        assert alarms(**weights) > 0.15


def test_a_fit_leaves_torchs_global_state_alone():
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    foveal.NodeClassifier(method="mlp", epochs=1, threads=2).fit(community_graph(30))
    assert torch.get_rng_state().equal(state)
    assert torch.get_num_threads() == threads


def test_scikit_learn_can_cross_validate_whole_graphs():
    graphs = shape_graphs(100)
    model = foveal.GraphClassifier(method="drgnn", width=16, depth=2, epochs=15, batch_size=8)
    assert cross_val_score(model, graphs, graphs.table["shape"].to_numpy(), cv=2).min() > 0.8


def test_wrong_use_is_named():
    graph = community_graph(30)
    with pytest.raises(NotFittedError):
        foveal.NodeClassifier().predict(graph)
    with pytest.raises(foveal.InputError, match="holds nodes, but GraphClassifier"):
        foveal.GraphClassifier().fit(graph)
    with pytest.raises(foveal.InputError, match="each of the 30 items"):
        foveal.NodeClassifier().fit(graph, [0, 1])
    with pytest.raises(foveal.InputError, match="disjoint"):
        foveal.NodeClassifier().fit(graph, split=([0, 1], [1], []))


def test_scikit_learns_scorers_read_the_probabilities_the_right_way_round():
    graph = community_graph()
    y = np.where(graph.table["a"].to_numpy() > 1, "fraud", "ok")
    model = foveal.NodeClassifier(**QUICK).fit(graph, y)
    assert model.classes_.tolist() == ["fraud", "ok"]
    assert get_scorer("roc_auc")(model, graph, y) > 0.95
    assert (model.classes_[model.predict_proba(graph).argmax(1)] == model.predict(graph)).all()


def test_labels_and_masks_need_no_rows_for_context_nodes():
    nodes, edges = community_tables(60)
    graph = foveal.read(nodes[:50], nodes=nodes[50:].select("id", "a"), edges=edges, ignore="label")
    masks = tuple(np.arange(50) % 3 == part for part in range(3))
    model = foveal.NodeClassifier(method="mlp", epochs=1).fit(
        graph, nodes["label"][:50], split=masks
    )
    assert model.predict(graph).shape == (50,)


def test_one_wild_validation_label_does_not_break_the_choice_of_epoch():
    y = np.append(np.linspace(0, 1, 39), 1e30)
    model = foveal.NodeRegressor(method="mlp", epochs=2)
    model.fit(community_graph(40), y, split=(range(30), range(30, 40), []))
    assert np.isfinite(model.metrics_["curves"][0]["merits"]).all()


def test_one_id_gives_one_explanation_and_several_give_a_list():
    graph = community_graph(30)
    model = foveal.NodeClassifier(method="mlp", epochs=1).fit(graph)
    one = model.explain(graph, "n7")
    assert isinstance(one, foveal.Explanation)
    assert (one.id, one.prediction) == ("n7", model.predict(graph)[7])
    assert model.explain(graph, ["n7"]) == [one]
    assert len(model.explain(graph)) == len(model.transform(graph)) == 30


def test_the_report_is_drawn_once_on_saving_and_outlives_a_copy(tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr(
        "foveal.estimators.reporting.make_report", lambda *given: drawn.append(given) or "é"
    )
    model = foveal.NodeClassifier(method="mlp", epochs=1, cv=2).fit(community_graph(30))
    assert not drawn
    pickle.loads(pickle.dumps(model)).save(tmp_path / "first")
    model.save(tmp_path / "second")
    foveal.load(tmp_path / "first").save(tmp_path / "third")
    assert (tmp_path / "third" / "report.html").read_text("utf-8") == "é"
    assert len(drawn) == 1


def test_cross_validation_takes_a_files_folds_and_keeps_the_first_model(tmp_path):
    graph, parts = community_graph(60), np.array(["train", "train", "val", "test"] * 15)
    folds = {"id": graph.ids, "a": parts, "b": np.roll(parts, 1), "c": np.roll(parts, 2)}
    pl.DataFrame(folds).write_csv(path := tmp_path / "folds.csv")
    model = foveal.NodeClassifier(method="mlp", epochs=1)
    apart = [model.fit(graph, split=path, fold=name).metrics_["test"] for name in "abc"]
    record = model.set_params(cv=3).fit(graph, split=path).metrics_
    assert (record["cv"]["folds"], record["test"]) == (apart, apart[0])
    accuracies = np.array([one["accuracy"] for one in apart])
    assert record["cv"]["mean"]["accuracy"] == pytest.approx(accuracies.mean())
    assert record["cv"]["std"]["accuracy"] == pytest.approx(accuracies.std(ddof=1))
