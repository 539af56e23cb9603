"""Molecules through the estimators, scikit-learn and the commands that stream."""

import numpy as np
import polars as pl
import pytest
from samples import shape_graphs
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import foveal
from foveal.cli.app import main
from foveal.cli.data_options import DataOptions

pytest.importorskip("rdkit")
QUICK = {"method": "drgnn", "width": 8, "depth": 1, "epochs": 2}
SMILES = ["C" * length + end for length in range(1, 16) for end in ("", "O", "N")]
SIZES = np.array([float(len(one)) for one in SMILES])
NEW = ["C1CC", "[Xx]", "CCO", "c1ccccc1[Se]Br", "((", "CCCN"]
UNREAD = np.array([True, True, False, False, True, False])


@pytest.fixture(scope="module")
def model():
    table = pl.DataFrame({"formula": [*SMILES, "C1"], "long": [*(SIZES > 8), True]})
    model = foveal.GraphClassifier(**QUICK, coverage=0.5, refit=True)
    return model.fit(foveal.read(table, smiles="formula"), target="long", split="60/30/10")


def test_an_unreadable_molecule_keeps_its_row(model):
    with pytest.warns(UserWarning, match="3 of 6"):
        classes, chances, vectors, sets = (
            call(NEW)
            for call in (model.predict, model.predict_proba, model.transform, model.predict_set)
        )
    assert [one is None for one in classes] == UNREAD.tolist()
    for gaps in (np.isnan(chances).all(1), np.isnan(vectors).all(1), ~sets.any(1)):
        np.testing.assert_array_equal(gaps, UNREAD)
    frame = pl.DataFrame({"other": "C", "formula": np.array(NEW)[~UNREAD]})
    np.testing.assert_allclose(chances[~UNREAD], model.predict_proba(frame), atol=1e-6)
    y = [bool(one) for one in classes]
    with pytest.warns(UserWarning, match="not scored"):
        assert model.evaluate(NEW, y)["accuracy"] == model.score(NEW, y) == 1
    with pytest.raises(foveal.InputError, match="needs molecules"):
        model.predict(shape_graphs(4))


@pytest.mark.parametrize(("command", "out"), [("predict", "p.parquet"), ("embed", "e.csv")])
def test_chunks_make_one_table_and_one_warning(model, command, out, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    model.save("model")
    molecules = foveal.read(NEW)
    tables = []
    for size in (6, 2):
        chunks = [molecules[start : start + size] for start in range(0, 6, size)]
        monkeypatch.setattr(DataOptions, "chunks", lambda *_, chunks=chunks: iter(chunks))
        with pytest.raises(SystemExit, match="0"):
            main([command, "model", "new.csv", "--out", out])
        [warning] = capsys.readouterr().err.splitlines()
        assert "3 of 6" in warning
        tables.append(pl.read_csv(out) if command == "embed" else pl.read_parquet(out))
    whole, parts = tables
    assert parts.schema == whole.schema
    np.testing.assert_allclose(parts[:, 2], whole[:, 2], atol=1e-5)
    np.testing.assert_array_equal(parts["error"].is_not_null(), UNREAD)
    assert {column.null_count() for column in parts.drop("id")} == {3}
    if command == "predict":
        assert parts["unfamiliar"].to_list() == [None, None, False, True, None, False]


def test_scikit_learn_searches_and_pipes_lists_of_smiles():
    model = foveal.GraphRegressor(**QUICK)
    search = GridSearchCV(model, {"width": [4, 8]}, cv=2, error_score="raise").fit(SMILES, SIZES)
    rows = search.best_estimator_.metrics_["rows"]
    assert (rows["train"] + rows["val"], rows["test"]) == (45, 0)
    pipeline = make_pipeline(model, Ridge())
    assert np.isfinite(cross_val_score(pipeline, foveal.read(SMILES), SIZES, cv=2)).all()
