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
    direct = model.module_(data.x, data.edge_index).softmax(1).detach()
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

    def mean_chance(**weights):
        return (
            foveal.NodeClassifier(**QUICK, **weights)
            .fit(graph, rare)
            .predict_proba(graph)[:, 1]
            .mean()
        )

    assert mean_chance() < 0.2
    for weights in ({"class_weight": "balanced"}, {"class_weight": {True: 9}}, {"weight": "w"}):
        assert mean_chance(**weights) > 0.35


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
