"""Choosing a blend of models on validation rows."""

from collections.abc import Callable, Sequence

import numpy as np
from torch import Tensor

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
