import math

import numpy as np
import pytest
import torch
from torch.nn import functional

from foveal.training.metrics import of_classes, of_labels, of_values
from foveal.training.tasks import Classification, MultiLabel, Regression

NAN = math.nan


def test_class_loss_is_weighted_cross_entropy():
    scores, y = torch.randn(9, 3), torch.arange(9) % 3
    weights = torch.tensor([1.0, 2.0, 5.0])
    expected = functional.cross_entropy(scores, y, weights)
    assert Classification(3).loss(scores, y, weights[y]) == pytest.approx(expected)


def test_gaps_cost_nothing_and_pass_no_gradient():
    scores = torch.tensor([[0.0, 9.0], [3.0, 1.0]], requires_grad=True)
    losses = Regression(2).losses(scores, torch.tensor([[2.0, NAN], [0.0, 0.0]]))
    losses.sum().backward()
    assert losses.tolist() == [4, 5]
    assert scores.grad[0].tolist() == [-4, 0]
    assert MultiLabel(2).losses(scores, torch.tensor([[1.0, NAN]] * 2))[0].item() == pytest.approx(
        math.log(2)
    )


def test_binary_figures():
    positive = np.array([0.9, 0.6, 0.4, 0.2])
    figures = of_classes(np.column_stack([1 - positive, positive]), np.array([1, 0, 1, 0]))
    assert figures == pytest.approx(
        {"accuracy": 0.5, "f1": 0.5, "roc_auc": 0.75, "average_precision": 5 / 6}
    )


def test_a_class_unknown_to_the_model_is_a_miss_and_undefined_figures_are_left_out():
    figures = of_classes(np.array([[0.9, 0.1]] * 2), np.array([0, -2]))
    assert figures == {"accuracy": 0.5, "f1": 0}


def test_micro_f1_counts_known_cells():
    chances = np.array([[0.9, 0.9], [0.1, 0.9], [0.9, 0.1]])
    y = np.array([[1, NAN], [1, 0], [1, 0]])
    assert of_labels(chances, y)["micro_f1"] == pytest.approx(2 / 3)


def test_regression_figures():
    figures = of_values(np.array([[1.0], [5.0], [0.0]]), np.array([[0], [8], [NAN]]))
    assert figures == pytest.approx({"rmse": 5**0.5, "mae": 2, "r2": 1 - 5 / 16})
