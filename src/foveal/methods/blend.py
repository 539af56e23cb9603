"""Choosing a blend of models on validation rows."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from foveal.training.problem import Problem
from foveal.training.tasks import weighted_mean

_ROUNDS = 12


def blend_shares(scores: Sequence[Tensor], merit: Callable[[Tensor], float]) -> list[float]:
    """Each model's share of the blended scores, by greedy selection (Caruana et al. 2004).

    Every round adds the model that helps most, again if need be. No round is skipped for doing
    harm: on few rows, the best single model is too often the luckiest.
    """
    picks = np.zeros(len(scores))
    total = scores[0] * 0
    for size in range(1, _ROUNDS + 1):
        best = int(np.argmax([merit((total + one) / size) for one in scores]))
        picks[best] += 1
        total = total + scores[best]
    return (picks / _ROUNDS).tolist()


def cautious_shares(
    scores: Sequence[Tensor], priors: Sequence[float], problem: Problem
) -> list[float]:
    """The shares that maximise `Σ prior × log share − rows / 2 × log squared error`.

    With few validation rows they stay near the priors' proportions; with many, the rows decide.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax, softmax

    task, val, stacked = problem.task, problem.val, torch.stack(list(scores), -1).double()
    ideal, weights = task.ideal(problem.y[val]), problem.weights[val]
    counts = task.cell_weights(problem.y[val])

    def cost(logits: np.ndarray) -> float:
        expected = task.expected(stacked @ torch.from_numpy(softmax(logits)))
        error = float(weighted_mean(((expected - ideal).square() * counts).nanmean(1), weights))
        return len(val) / 2 * np.log(error + 1e-6) - priors @ log_softmax(logits)

    return softmax(minimize(cost, np.log(priors), method="L-BFGS-B").x).tolist()
