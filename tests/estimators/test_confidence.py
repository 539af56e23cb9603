"""Calibration, thresholds, sets, intervals and the warning on unlike data."""

import warnings

import numpy as np
import polars as pl
import pytest
from samples import community_graph, community_tables
from scipy import sparse

import foveal
from foveal.estimators.drift import DriftWarning

QUICK = {"method": "mlp", "epochs": 3, "width": 16, "config": {"rate": 0.03}}
GRAPH = community_graph(2000)
A, B, LABEL = (GRAPH.table[name].to_numpy() for name in ("a", "b", "label"))
NOISE = np.random.default_rng(9).normal(size=(2000, 2))
RARE = A + NOISE[:, 0] > 2
TRAIN, VAL, TEST = PARTS = np.split(np.arange(2000), [500, 1200])


def classifier(y, **keywords):
    return foveal.NodeClassifier(**QUICK | keywords).fit(GRAPH, y, split=PARTS)


def test_calibration_changes_no_prediction_and_makes_probabilities_true():
    model = classifier(RARE, class_weight="balanced")
    arranged, _ = model.fitted_.arrange(GRAPH)
    raw = model.fitted_.model.predict(arranged.inputs, arranged.positions(TEST)).softmax(1).numpy()
    np.testing.assert_array_equal(model.predict(GRAPH)[TEST], raw.argmax(1) == 1)
    assert raw[:, 1].mean() > RARE[TEST].mean() + 0.1
    assert model.predict_proba(GRAPH)[TEST, 1].mean() == pytest.approx(RARE[TEST].mean(), abs=0.03)
    assert model.metrics_["test"]["calibration_error"] < 0.05


@pytest.mark.parametrize("y", [LABEL, np.column_stack([RARE, B > 0])])
def test_sets_cover_at_any_level_and_hold_the_prediction(y, tmp_path):
    classifier(y, coverage=0.9).save(tmp_path / "model")
    model = foveal.load(tmp_path / "model")
    assert model.metrics_["rows"] == {"train": 500, "val": 350, "test": 800, "calibration": 350}

    def held(answers, level=None):
        numbers = np.searchsorted(model.classes_, answers) if y.ndim == 1 else answers.astype(int)
        return np.take_along_axis(model.predict_set(GRAPH, level), numbers[..., None], -1)[TEST]

    assert held(y).mean() == pytest.approx(model.metrics_["test"]["coverage"])
    for level in (0.9, 0.97):
        assert held(y, level).reshape(800, -1)[:, 0].mean() == pytest.approx(level, abs=0.04)
    assert held(model.predict(GRAPH), 0.1).all()


@pytest.mark.parametrize("refit", [False, True])
def test_intervals_cover_each_target_in_its_own_units(refit):
    y = (A[:, None] + NOISE) * [1, 1000]
    y[::3, 1] = np.nan
    model = foveal.NodeRegressor(**QUICK, coverage=0.8, refit=refit).fit(GRAPH, y, split=PARTS)
    lower, upper = model.predict_interval(GRAPH).transpose(2, 0, 1)
    # The noise is standard normal, of which 80% lies within 1.28.
    assert (upper - lower)[0] == pytest.approx([2.56, 2560], rel=0.15)
    split = model.fitted_.memory.split
    assert len(split.train) == (1650 if refit else 500)
    if refit:
        inside = (lower - 1e-4 <= y) & (y <= upper + 1e-4)
        assert inside[split.val, 0].sum() == np.ceil(351 * 0.8)


def test_calibration_rows_and_test_rows_steer_nothing_else():
    keywords = {"method": "label-spreading", "coverage": 0.9, "min_recall": 0.8}
    aside = classifier(RARE, refit=True, **keywords).fitted_.memory.split.val
    flipped = (RARE ^ np.isin(np.arange(2000), rows) for rows in ([], TEST, aside))
    first, other_test, other_aside = (classifier(y, **keywords) for y in flipped)
    for other in (other_test, other_aside):
        np.testing.assert_array_equal(first.predict_proba(GRAPH), other.predict_proba(GRAPH))
        assert first.fitted_.labels == other.fitted_.labels
    np.testing.assert_array_equal(first.predict_set(GRAPH), other_test.predict_set(GRAPH))
    assert not np.array_equal(first.predict_set(GRAPH), other_aside.predict_set(GRAPH))


def test_a_threshold_is_stored_and_is_what_is_scored(tmp_path):
    classifier(RARE, min_recall=0.9).save(tmp_path / "model")
    model = foveal.load(tmp_path / "model")
    said = model.predict(GRAPH)
    assert said[VAL][RARE[VAL]].mean() >= 0.9
    scores = model.evaluate(GRAPH, RARE)
    assert scores["precision"] == pytest.approx(RARE[TEST][said[TEST]].mean())
    assert scores["accuracy"] == pytest.approx((said == RARE)[TEST].mean())
    model = classifier(RARE, threshold=0.9, positive=False)
    np.testing.assert_array_equal(~model.predict(GRAPH), model.predict_proba(GRAPH)[:, 0] >= 0.9)


@pytest.mark.parametrize(
    ("y", "keywords", "cause"),
    [
        (LABEL, {"threshold": 0.3}, "two classes"),
        (RARE, {"threshold": 0.3, "min_recall": 0.5}, "give one of them"),
        (RARE, {"min_precision": 90}, "from 0 to 1"),
        (np.arange(2000) < 9, {"min_recall": 0.5}, "both classes"),
        (RARE, {"coverage": 90}, "between 0 and 1"),
        (RARE, {"coverage": 0.999}, "at least 999 calibration rows"),
    ],
)
def test_what_cannot_be_given_is_refused(y, keywords, cause):
    with pytest.raises(foveal.InputError, match=cause):
        classifier(y, **keywords)


def test_unlike_data_is_named_and_data_from_the_same_source_is_not():
    def graph(count, seed, change=lambda nodes: nodes, edge_step=1, words=4):
        nodes, edges = community_tables(count, seed)
        rng = np.random.default_rng(seed)
        nodes = change(nodes.with_columns(wild=rng.standard_cauchy(count)))
        features = sparse.csr_array(rng.random((count, 400)) < words / 400, dtype=np.float32)
        return foveal.read(nodes, edges=edges[::edge_step], features=features, target="label")

    model = foveal.NodeClassifier(**QUICK).fit(graph(400, 0))
    with warnings.catch_warnings():
        warnings.simplefilter("error", DriftWarning)
        for seed, count in enumerate([3, 10, 30, 100, 1000], 1):
            model.predict(graph(count, seed))
    for named, keywords in {
        "'b'": {"change": lambda nodes: nodes.with_columns(b=pl.col("b") * 100)},
        "'degree'": {"edge_step": 3},
        "'number of active features'": {"words": 12},
    }.items():
        with pytest.warns(DriftWarning, match=f"in {named};"):
            model.predict(graph(300, 7, **keywords))
