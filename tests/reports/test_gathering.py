"""Reports of real fits."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch
from reports.builders import Parsed
from samples import community_tables, shape_graphs

import foveal
from foveal.estimators import reporting
from foveal.estimators.fitting import fit_model
from foveal.estimators.settings import Settings
from foveal.reports.report import report_page

NODES, EDGES = community_tables(150)


@pytest.fixture
def fit(monkeypatch):
    """Gives the fitted model, the report's records, its text, and what it was gathered from."""
    calls, gather = [], reporting.gather

    def watched(*arguments):
        calls.append((gather(*arguments), arguments))
        return calls[-1][0]

    def run(data, method, split=None, **settings):
        settings = Settings(
            method=method, options={"epochs": 2, "width": 8, "effort": "low"}, **settings
        )
        fitted = fit_model(data, settings, split=split)
        text = Parsed(fitted.report.text()).text
        return fitted, calls[-1][0], text, calls[-1][1]

    monkeypatch.setattr(reporting, "gather", watched)
    return run


def test_a_report_agrees_with_the_model_and_repeats(fit):
    graph = foveal.read(NODES, edges=EDGES, target="label")
    fitted, report, text, arguments = fit(graph, "field", "40/20/40")
    outcomes = report.outcomes
    right = outcomes.model.decided == outcomes.truth
    assert right.mean() == pytest.approx(fitted.record["test"]["accuracy"])
    assert f"This model{right.mean():.1%}" in text
    assert outcomes.features.metrics["accuracy"] > outcomes.guess.metrics["accuracy"]

    rows = fitted.predictions(graph).join(NODES, on="id").rows_by_key("id", named=True, unique=True)
    for explanation, truth in report.mistakes:
        row = rows[explanation.id]
        assert row["prediction"] == explanation.prediction != truth == row["label"]
    chances = [explanation.probability for explanation, _ in report.mistakes]
    assert chances == pytest.approx(np.sort(outcomes.model.chances[~right])[::-1][:6])

    state = torch.get_rng_state()
    assert reporting.make_report(lambda: reporting.gather(*arguments)) == report_page(report)
    assert torch.equal(state, torch.get_rng_state())


def test_the_features_only_model_is_autos_own_and_never_one_that_reads_edges(fit):
    graph = foveal.read(NODES, edges=EDGES, target="label")
    fitted, report, _, (*_, problem) = fit(graph, "auto")
    [(_, _, table)] = fitted.model.table_only
    chances = table.predict(problem.inputs, fitted.memory.split.test).softmax(1).amax(1)
    assert report.outcomes.features.chances == pytest.approx(chances.numpy())
    outcomes = fit(graph, "pagerank-field")[1].outcomes
    assert (outcomes.features.decided != outcomes.model.decided).any()


def test_a_report_names_no_folder_and_its_failure_loses_no_model(fit, tmp_path, monkeypatch):
    graph = foveal.read(NODES, edges=EDGES, target="label")
    name = str(tmp_path / "nodes.csv")
    graph = replace(graph, origin=replace(graph.origin, name=name, notes=(f"{name}: a note.",)))
    text = fit(graph, "mlp")[2]
    assert "nodes.csv: a note." in text and tmp_path.name not in text

    monkeypatch.setattr(reporting, "gather", lambda *_: {}["<b>"])
    with pytest.warns(UserWarning, match="could not be drawn"):
        foveal.NodeClassifier(method="label-spreading").fit(graph).save(tmp_path / "model")
    assert "&lt;b&gt;" in (tmp_path / "model/report.html").read_text("utf-8")
    assert len(foveal.load(tmp_path / "model").predict(graph)) == len(NODES)


def test_several_labels_without_test_rows_are_scored_on_validation(fit):
    nodes = NODES.with_columns(red=pl.col("label") == "red", big=pl.col("a") > 1).drop("label")
    graph = foveal.read(nodes, edges=EDGES, target=["red", "big"])
    _, report, text, _ = fit(graph, "mlp", "70/30/0")
    assert "There are no labelled test rows" in text
    assert report.outcomes.features is None
    rows = nodes.rows_by_key("id", named=True, unique=True)
    for explanation, truth in report.mistakes:
        assert str(rows[explanation.id][explanation.target]) == truth != str(explanation.prediction)


def test_values_without_held_out_rows_are_not_passed_off_as_tested(fit):
    graph = foveal.read(NODES.with_columns(y=pl.col("a") * 100 + 500), edges=EDGES, target="y")
    _, report, text, _ = fit(graph, "label-spreading", "100/0/0")
    assert "No rows were held out" in text
    assert "It beats" not in text
    assert report.outcomes.guess.decided[0, 0] == pytest.approx(report.outcomes.truth.mean())


def test_links_have_a_features_only_model_and_two_centres(fit):
    _, report, _, _ = fit(foveal.read(NODES, edges=EDGES), "field", task="link")
    assert report.outcomes.features.metrics["roc_auc"] > 0.6
    assert [node.hop for node in report.mistakes[0].explanation.field].count(0) == 2


def test_whole_graphs(fit):
    _, report, text, _ = fit(shape_graphs(40), "drgnn", "50/20/30")
    assert "reads the whole of each graph" in text
    assert all(explanation.edges for explanation, _ in report.mistakes)


def test_data_without_features_has_no_features_only_model(fit):
    graph = foveal.read(NODES["id", "label"], edges=EDGES, target="label")
    assert "there is no features-only model" in fit(graph, "label-spreading")[2]
