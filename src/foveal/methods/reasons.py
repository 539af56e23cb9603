"""What one score rests on, in a model's own numbering of nodes and columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias

import numpy as np
import torch
from torch import Tensor

from foveal.graph.arrays import Floats, Ints
from foveal.training.problem import Inputs, Scorer
from foveal.training.tasks import Classification, Task

CENTRE = -1
NO_PATH = -2
OTHER_NODES = "other nodes"
"""The name in `other` for the nodes of a large neighbourhood that are not listed."""
REMAINDER = "remainder"
"""The name in `other` for what an integration missed."""
WHOLE = "model"
"""The name in `other` for a score that is not put on nodes. It gives way to the method's name."""


@dataclass(frozen=True, eq=False)
class Reasons:
    """`base`, the contributions and `other` add up to the score.

    What an integration misses may be left out: the estimator shows it as the remainder.
    """

    base: float
    nodes: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Distinct nodes of `inputs.graph`."""
    contributions: Floats = field(default_factory=lambda: np.empty(0))
    other: dict[str, float] = field(default_factory=dict)
    """The parts that belong to no node, by name."""
    via: Ints | None = None
    """Where the model chose paths: the node through which each joined, `CENTRE` or `NO_PATH`."""
    columns: Floats | None = None
    """Each column of `inputs.x`'s signed part in the contributions, where that is known."""
    exact: bool = True
    """False where the shares are estimated, as by integrated gradients."""

    @property
    def paths(self) -> Ints:
        return np.full(len(self.nodes), NO_PATH) if self.via is None else self.via


Explainer: TypeAlias = Callable[[int, int], Reasons]
"""An item's number and an output's, to the reasons for `scores @ contrast(task, output)`."""


@dataclass(frozen=True)
class ScoringExplainer:
    """An explainer that also gives an item's scores, so that the two can share their work."""

    scores: Callable[[int], Tensor]
    reasons: Explainer

    def __call__(self, item: int, output: int) -> Reasons:
        return self.reasons(item, output)


class _Explainable(Protocol):
    def scorer(self, inputs: Inputs) -> Scorer: ...
    def explainer(self, inputs: Inputs) -> Explainer: ...


def scoring_explainer(model: _Explainable, inputs: Inputs) -> ScoringExplainer:
    """Each item is scored alone, since a float's last digits depend on its batch."""
    explainer = model.explainer(inputs)
    if isinstance(explainer, ScoringExplainer):
        return explainer
    score = torch.no_grad()(model.scorer(inputs))
    return ScoringExplainer(lambda item: score(np.array([item]))[0], explainer)


def contrast(task: Task, output: int) -> Tensor:
    """The weights that take from an item's scores the one that is explained: (outputs,).

    Softmax ignores a shift, so a class's logit is taken less the mean over classes. Only then does
    a positive contribution speak for the class.
    """
    weights = torch.zeros(task.outputs)
    weights[output] = 1
    return weights - 1 / task.outputs if isinstance(task, Classification) else weights


def blended(parts: Sequence[tuple[str, float, Reasons]]) -> Reasons:
    """The reasons for `Σ share × score`, from each member's name, share and reasons.

    A node keeps the path of the first member that gave it one.
    """
    nodes, places = np.unique(np.concatenate([r.nodes for *_, r in parts]), return_inverse=True)
    amounts = np.concatenate([share * reasons.contributions for _, share, reasons in parts])
    via = np.full(len(nodes), NO_PATH)
    other: dict[str, float] = {}
    for name, share, reasons in parts:
        own = np.searchsorted(nodes, reasons.nodes)
        via[own] = np.where(via[own] == NO_PATH, reasons.paths, via[own])
        for part, amount in reasons.other.items():
            key = name if part == WHOLE else part
            other[key] = other.get(key, 0.0) + share * amount
    columns = [share * r.columns for _, share, r in parts if r.columns is not None]
    return Reasons(
        sum(share * reasons.base for _, share, reasons in parts),
        nodes.astype(np.int64),
        np.bincount(places, amounts, len(nodes)).astype(np.float64),
        other,
        via if (via != NO_PATH).any() else None,
        np.sum(columns, axis=0) if columns else None,
        all(reasons.exact for *_, reasons in parts),
    )
