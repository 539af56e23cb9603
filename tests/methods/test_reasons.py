"""Attributions, against known answers and against plain integration over the whole graph."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from samples import community_tables
from torch.testing import assert_close

import foveal
from foveal.methods import gradients, recurrent_reasons
from foveal.methods.gradients import integrated_gradients, mean_slope
from foveal.methods.reasons import CENTRE, NO_PATH, WHOLE, Reasons, blended, contrast
from foveal.methods.whole_graph import Parts


@pytest.mark.parametrize("most", [gradients.MOST_KEPT, 0])
def test_integrated_gradients_of_a_polynomial(monkeypatch, most):
    monkeypatch.setattr(gradients, "MOST_KEPT", most)
    x, y = torch.tensor([2.0, 3.0]), torch.tensor(5.0)
    with torch.no_grad():
        base, (of_x, of_y, unused) = integrated_gradients(
            lambda x, y, _unused: x.prod() + y**2 + 7,
            [x, y, torch.ones(2)],
            [torch.zeros(2), torch.tensor(1.0), torch.zeros(2)],
        )
    assert base == 8
    assert_close([of_x, of_y, unused], [torch.full((2,), 3.0), torch.tensor(24.0), torch.zeros(2)])


@pytest.mark.parametrize(
    "score",
    [
        lambda x: torch.nn.functional.layer_norm(x, (4,))[0],
        lambda x: (200 * (x[0] - 2.2)).tanh(),
        lambda x: x.square().sum().sqrt(),
    ],
    ids=["steep at the start", "steep on the way", "no gradient at the start"],
)
def test_attributions_add_up_within_the_tolerance(score):
    x = torch.tensor([3.0, -1.0, 0.5, 2.0])
    base, (parts,) = integrated_gradients(score, [x])
    assert float(parts.sum()) == pytest.approx(float(score(x)) - base, rel=gradients.TOLERANCE)


def test_a_jump_ends_at_the_most_steps():
    calls = []
    integrated_gradients(lambda x: calls.append(x) or (x - 0.3).sign(), [torch.tensor(1.0)])
    assert 20 < len(calls) <= gradients.MOST_STEPS


def test_mean_slopes():
    start, end = torch.tensor([-1.0, 2.0, -2.0]), torch.tensor([3.0, 2.0, -2.0])
    assert_close(mean_slope(torch.relu, start, end), torch.tensor([0.75, 1.0, 0.0]))


def test_a_blend_merges_nodes_and_names_the_rest():
    field = Reasons(1.0, np.array([5, 2]), np.array([4.0, 8.0]), via=np.array([CENTRE, 5]))
    deep = Reasons(2.0, np.array([2, 9]), np.array([4.0, -4.0]), {"own": 4.0}, exact=False)
    trees = Reasons(0.0, other={WHOLE: 12.0})
    blend = blended([("field", 0.5, field), ("deep", 0.25, deep), ("trees", 0.25, trees)])
    assert (blend.base, blend.other, blend.exact) == (1, {"own": 1, "trees": 3}, False)
    listed = zip(blend.nodes, blend.contributions, blend.paths, strict=True)
    assert list(listed) == [(2, 5, 5), (5, 2, CENTRE), (9, -1, NO_PATH)]


@pytest.fixture(scope="module")
def deep():
    nodes, edges = community_tables(60)
    edges = edges[::2].with_columns(weight=np.random.default_rng(0).random(len(edges[::2])))
    graph = foveal.read(nodes, edges=edges, target="label", directed=True)
    fitted = (
        foveal.NodeClassifier(method="recurrent", epochs=3, width=8, depth=3).fit(graph).fitted_
    )
    return fitted.model, fitted.arrange(graph)[0].inputs


@pytest.mark.parametrize("most", [256, 5])
def test_a_neighbourhood_gives_the_whole_graphs_score(deep, monkeypatch, most):
    model, inputs = deep
    monkeypatch.setattr(recurrent_reasons, "MOST_FOLLOWED", most)
    scores = model.predict(inputs, np.arange(4)) @ contrast(model.task, 1)
    explain = model.explainer(inputs)
    for row, score in enumerate(scores.tolist()):
        assert explain.scores(row) @ contrast(model.task, 1) == pytest.approx(score, abs=1e-5)
        reasons = explain(row, 1)
        assert len(reasons.nodes) <= most
        change = reasons.contributions.sum() + sum(reasons.other.values())
        assert change == pytest.approx(score - reasons.base, rel=0.01, abs=1e-3)


def test_recurrent_agrees_with_plain_integration():
    nodes, edges = community_tables(40)
    graph = foveal.read(nodes, edges=edges, target="label")
    fitted = (
        foveal.NodeClassifier(method="recurrent", epochs=3, width=8, depth=2).fit(graph).fitted_
    )
    model, inputs = fitted.model.eval(), fitted.arrange(graph)[0].inputs
    assert model.uses_labels
    part, row = Parts(inputs).part(0), int(fitted.memory.split.test[0])
    x, labels = torch.tensor(inputs.x), model.task.evidence(inputs.known)
    by_node, by_column, steps = torch.zeros(40), torch.zeros(x.shape[1]), 50
    for step in (np.arange(steps) + 0.5) / steps:
        at = [(step * one).requires_grad_() for one in (x, labels)]
        score = model.network(at[0], part.links, context=at[1])[row]
        of_x, of_labels = torch.autograd.grad(score[2] - score.mean(), at)
        by_node += ((x * of_x).sum(1) + (labels * of_labels).sum(1)) / steps
        by_column += (x * of_x).sum(0) / steps
    reasons = model.explainer(inputs)(row, 2)
    found = np.bincount(reasons.nodes, reasons.contributions, 40)
    np.testing.assert_allclose(found, by_node, atol=2e-3)
    np.testing.assert_allclose(reasons.columns, by_column, atol=2e-3)


@pytest.mark.parametrize("method", ["field", "pagerank-field", "random-field", "mlp"])
def test_the_only_column_in_use_takes_all_the_weight(method):
    nodes, edges = community_tables(40)
    graph = foveal.read(nodes, edges=edges, target="label")
    fitted = foveal.NodeClassifier(method=method, epochs=2, width=8).fit(graph).fitted_
    model, inputs = fitted.model, fitted.arrange(graph)[0].inputs
    x = np.zeros_like(inputs.x)
    blank = model.predict(replace(inputs, x=x), np.array([3]))[0]
    x[3, 1] = 2
    change = model.predict(replace(inputs, x=x), np.array([3]))[0] - blank
    expected = np.eye(x.shape[1])[1] * float(change[0] - change.mean())
    columns = model.explainer(replace(inputs, x=x))(3, 0).columns
    np.testing.assert_allclose(columns, expected, atol=1e-3, rtol=0.01)
