from dataclasses import replace

import numpy as np
import pytest
from report_cost import TASKS, generated_report
from reports.builders import Parsed, hostile, small_field

from foveal.reports import charts, tallies
from foveal.reports.records import Answers, Outcomes
from foveal.reports.report import report_page


def outcomes_of(task, classes, truth, said, chances=None):
    answers = Answers(np.array(said), np.array(chances or [0.5] * len(said)), {})
    return Outcomes(task, "y", classes, np.array(truth), answers, answers)


@pytest.mark.parametrize(
    ("task", "rows", "outputs"),
    [
        pytest.param("multiclass", 1_000_000, 1000, marks=pytest.mark.slow),
        ("multiclass", 20_000, 1000),
        ("regression", 20_000, 8),
        ("multilabel", 200, 300),
    ],
)
def test_a_report_stays_small_however_large_the_data(task, rows, outputs):
    report = generated_report(task, rows, outputs, 61, lambda number: f"{number}{'&' * 1200}")
    assert len(report_page(report).encode()) < 2e6


@pytest.mark.parametrize("task", TASKS)
def test_a_single_scored_row_makes_a_page(task):
    page = report_page(generated_report(task, 1, many=1))
    assert "With only 1 test row" in Parsed(page).text
    assert "nan" not in page


def test_hostile_names_of_values_stay_text():
    parsed = Parsed(report_page(generated_report("regression", 20, 4, 4, hostile)))
    assert not parsed.tags & {"script", "img"} and "onmouseover" not in parsed.attributes


def test_the_confusion_matrix_has_a_row_for_each_true_class():
    outcomes = outcomes_of("binary", ["no", "yes"], [0, 0, 0, 1, -2], [0, 1, 1, 1, 0])
    matrix = tallies.confusion(outcomes)
    counts = [[cell.rows for cell in row] for row in matrix.cells]
    assert counts == [[1, 2, 0], [0, 1, 0], [1, 0, 0]]
    (no, yes, unseen), _ = tallies.tallies(outcomes)
    assert (no.recall, no.precision, yes.recall, yes.precision) == (1 / 3, 1 / 2, 1, 1 / 3)
    assert unseen.name == "(not seen in training)"


def test_rare_classes_are_folded_and_no_row_is_lost():
    matrix = tallies.confusion(generated_report("multiclass", 5000, 200).outcomes)
    assert matrix.names[-1] == "189 others"
    assert sum(cell.rows for row in matrix.cells for cell in row) == 5000


def test_calibration_sets_stated_against_seen():
    truth, chances = [1, 0, 0, 0, 1, 1], [0.1] * 4 + [1.0] * 2
    plot = charts.calibration(outcomes_of("binary", "ab", truth, [0] * 6, chances))
    wanted = [(plot.x.at(x), plot.y.at(y)) for x, y in [(0.1, 0.25), (1, 1)]]
    np.testing.assert_allclose([mark[:2] for mark in plot.marks], wanted)


def test_reach_counts_read_nodes_and_shares_out_the_contributions():
    rings = charts.reach([small_field()] * 2)
    assert [ring.nodes for ring in rings[:3]] == [1, 1, 1]
    assert [ring.share for ring in rings] == pytest.approx([0.2, 0.2, 0.5, 0.1])


@pytest.mark.parametrize(("reached", "is_short"), [(0.89, False), (0.7, True)])
def test_coverage_and_cross_validation_are_shown(reached, is_short):
    report = generated_report("binary", 400)
    report.outcomes.model.metrics.update(coverage=reached, set_size=1.25)
    report.record["rows"]["calibration"] = 400
    folds = [{"accuracy": 0.7}, {"accuracy": 0.9}]
    report.record["cv"] = {"mean": {"accuracy": 0.8}, "std": {"accuracy": 0.14}, "folds": folds}
    text = Parsed(report_page(replace(report, settings={"coverage": 0.9}))).text
    assert f"the truth 90% of the time. On the test rows it did so {reached:.1%}" in text
    assert ("well short" in text) == is_short
    assert "Accuracy over 2 folds: 80.0%" in text
