"""What one score rests on, in a model's own numbering of nodes and columns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from foveal.graph.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Reasons:
    """`base`, the contributions and `other` add up to the score."""

    base: float
    nodes: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Distinct nodes of `inputs.graph`."""
    contributions: Floats = field(default_factory=lambda: np.empty(0))
    other: dict[str, float] = field(default_factory=dict)
    """The parts that belong to no node, by name."""
    via: Ints | None = None
    """Where the model chose paths: the node through which each one joined, -1 for a centre."""
    columns: Floats | None = None
    """How much each column of `inputs.x` weighed, where that is known."""
    exact: bool = True
    """False where the shares are estimated, as by integrated gradients."""


Explainer: TypeAlias = Callable[[int, int], Reasons]
"""An item's number and an output's number, to the reasons for that score."""
