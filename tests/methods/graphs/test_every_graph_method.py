"""What must hold whichever method predicts whole graphs."""

import numpy as np
import polars as pl
import pytest
from samples import cycles_and_paths, shape_graphs

import foveal
from foveal.methods.table import METHODS

QUICK = {"epochs": 2, "width": 8, "effort": "low"}
SMILES = ["C" * n + end for n in range(1, 9) for end in ("O", "Cl", "c1ccccc1", "(=O)[O-].[Na+]")]
every_method = pytest.mark.parametrize("method", METHODS["graph"])


def read(graphs, nodes, edges, **options):
    return foveal.read(graphs, nodes=nodes, edges=edges, target="shape", **options)


@pytest.fixture(scope="module", params=METHODS["graph"])
def model(request):
    return foveal.GraphClassifier(method=request.param, **QUICK).fit(shape_graphs(40))


def test_a_seed_repeats_and_test_labels_do_not_reach_the_model(model):
    graphs, nodes, edges = cycles_and_paths(40)
    split, unseen = (range(30), range(30, 35), range(35, 40)), shape_graphs(9, seed=1)
    wrong = graphs.with_columns(graphs["shape"].clone().scatter(range(35, 40), "path"))
    first, second = (
        foveal.GraphClassifier(**model.get_params()).fit(read(table, nodes, edges), split=split)
        for table in (graphs, wrong)
    )
    np.testing.assert_array_equal(first.predict_proba(unseen), second.predict_proba(unseen))


def test_a_saved_model_gives_the_same_predictions_and_vectors(model, tmp_path):
    model.save(tmp_path / "model")
    loaded, unseen = foveal.load(tmp_path / "model"), shape_graphs(9, seed=1)
    np.testing.assert_array_equal(loaded.predict_proba(unseen), model.predict_proba(unseen))
    np.testing.assert_array_equal(loaded.transform(unseen), model.transform(unseen))
    assert len(model.transform(unseen)) == 9


def test_a_graph_is_scored_the_same_alone_and_with_its_nodes_reordered(model):
    graphs, nodes, edges = cycles_and_paths(9, seed=1)
    together = model.predict_proba(read(graphs, nodes, edges))
    alone = model.fitted_.expected(read(graphs, nodes, edges), batch_size=1)
    np.testing.assert_allclose(alone, together, atol=1e-5)
    if model.method != "dgcnn":  # Its sorting breaks ties by position.
        reordered = model.predict_proba(read(graphs, nodes.reverse(), edges.reverse()))
        np.testing.assert_allclose(reordered, together, atol=1e-5)


def test_explanations_add_up_to_the_score(model):
    unseen = shape_graphs(2, seed=1)
    scores = model.fitted_.model.predict(model.fitted_.arrange(unseen)[0].inputs, np.arange(2))
    for one, own in zip(model.explain(unseen), scores, strict=True):
        parts = one.base + sum(c.contribution for c in one.field) + sum(one.other.values())
        assert parts == pytest.approx(float(own.max() - own.mean()), abs=1e-4)
        assert abs(one.other.get("remainder", 0)) < 0.02


@every_method
def test_edgeless_graphs_with_no_validation_rows_and_a_refit(method):
    graphs, nodes, edges = cycles_and_paths(12)
    data = read(graphs, nodes, edges.clear())
    fitted = foveal.GraphClassifier(method=method, refit=True, **QUICK).fit(data, split="80/0/20")
    np.testing.assert_allclose(fitted.predict_proba(shape_graphs(5)).sum(1), 1)


@every_method
def test_molecules_with_several_values_gaps_and_an_unreadable_row(method):
    y = 1000 + np.random.default_rng(0).normal(size=(len(SMILES), 2))
    y[::4, 0] = y[::7, 1] = np.nan
    fitted = foveal.GraphRegressor(method=method, **QUICK).fit(SMILES, y, split="80/20/0")
    with pytest.warns(UserWarning, match="cannot be read"):
        values = fitted.predict(["[Fe]", "not a molecule", "CCN"])
    assert np.isnan(values[1]).all()
    assert np.abs(values[[0, 2]] - 1000).max() < 20


@pytest.mark.parametrize("method", ["recurrent", "wl-oa", "kernel", "trees", "auto"])
def test_shapes_are_learned(method):
    fitted = foveal.GraphClassifier(method=method, epochs=10, effort="low").fit(shape_graphs(100))
    assert fitted.evaluate(shape_graphs(40, seed=1))["accuracy"] > 0.9


def chains(seed, part):
    """Chains of three nodes, whose class shows in just one part of the data."""
    labels = np.random.default_rng(seed).integers(2, size=60)
    shown = {name: labels * (name == part) for name in ("direction", "edge", "graph", "place")}
    names = [f"g{number}" for number in range(60)]
    graphs = pl.DataFrame({"graph": names, "shape": labels, "dose": shown["graph"] * 1.5})
    nodes = pl.DataFrame({"graph": np.repeat(names, 3), "id": list("abc") * 60})
    edges = [
        (name, *ends[:: 1 - 2 * turn], "xy"[kind])
        for name, turn, kind in zip(names, shown["direction"], shown["edge"], strict=True)
        for ends in ("ab", "bc")
    ]
    edges = pl.DataFrame(edges, ["graph", "source", "target", "kind"], orient="row")
    marked = np.tile(range(3), 60) == np.repeat(shown["place"], 3)
    return read(graphs, nodes.with_columns(marked=marked), edges, directed=True)


@pytest.mark.parametrize("method", ["gin", "dgcnn", "ggnn", "mlp"])
def test_every_baseline_but_mlp_reads_the_edges(method):
    fitted = foveal.GraphClassifier(method=method, epochs=12, depth=1, config={"rate": 0.01})
    accuracy = fitted.fit(chains(0, "place")).evaluate(chains(1, "place"))["accuracy"]
    assert accuracy < 0.7 if method == "mlp" else accuracy == 1


@pytest.mark.parametrize("part", ["direction", "edge", "graph"])
def test_recurrent_reads_directions_edge_columns_and_graph_columns(part):
    fitted = foveal.GraphClassifier(method="recurrent", width=16, epochs=12).fit(chains(0, part))
    assert fitted.evaluate(chains(1, part))["accuracy"] == 1


def test_drgnn_follows_the_direction_of_edges():
    fitted = foveal.GraphClassifier(method="drgnn", width=16, depth=2, epochs=12)
    assert fitted.fit(chains(0, "direction")).evaluate(chains(1, "direction"))["accuracy"] == 1


@pytest.mark.parametrize("method", ["recurrent", "wl-oa"])
def test_the_atom_that_decides_contributes_most(method):
    rng = np.random.default_rng(0)
    ends = rng.choice(["Cl", "O", "N", "F"], 80)
    smiles = [f"{'C' * rng.integers(2, 6)}C({end}){'C' * rng.integers(2, 6)}" for end in ends]
    fitted = foveal.GraphClassifier(method=method, epochs=10)
    fitted.fit(smiles, ends == "Cl", split="80/20/0")
    field = fitted.explain(["CCCCCCC(Cl)CCCCCC"])[0].field
    assert max(field, key=lambda atom: atom.contribution).id == "7"
