"""Telling when new data looks unlike the data of the fit.

For each encoded column, three cuts are kept, with the shares of rows below them. Shares of any
distribution obey Hoeffding's bound, so data from the same source raises no alarm, however few
its rows or heavy its tails.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from foveal.errors import listed
from foveal.features.encoder import FeatureEncoder
from foveal.graph.arrays import Floats, Ints, Matrix, as_dense, fullest_columns
from foveal.training.problem import Inputs

Profile: TypeAlias = dict[str, dict[str, Any]]
"""JSON values for each block of columns."""

_MOST_ROWS, _MOST_COLUMNS = 4000, 256
_CUTS = (0.1, 0.5, 0.9)
_FALSE_ALARMS = 1e-3
# A smaller change is passed over, however sure: this is about half a standard deviation.
_LEAST_CHANGE = 0.2


class DriftWarning(UserWarning):
    """New data looks unlike the data of the fit."""


class _Block(NamedTuple):
    rows: Matrix
    """A sample."""
    names: Callable[[], list[str]]
    draws: int
    """How many of the rows are independent: those of one graph count once."""


def profile_of(inputs: Inputs, encoder: FeatureEncoder) -> Profile:
    profile = {}
    for name, block in _blocks(inputs, encoder).items():
        columns = fullest_columns(block.rows, _MOST_COLUMNS)
        values = _dense(block.rows, columns)
        cuts = np.quantile(values, _CUTS, axis=0, method="lower")
        profile[name] = {
            "draws": block.draws,
            "columns": columns.tolist(),
            "cuts": cuts.tolist(),
            "shares": _shares(values, cuts).round(3).tolist(),
        }
    return profile


def find_drift(profile: Profile, inputs: Inputs, encoder: FeatureEncoder) -> str | None:
    """The columns that have changed, most changed first, as words for a warning."""
    changes: dict[str, float] = {}
    tests = sum(len(then["columns"]) for then in profile.values())
    for name, block in _blocks(inputs, encoder).items():
        if (then := profile.get(name)) is None:
            continue
        shares = _shares(_dense(block.rows, then["columns"]), np.array(then["cuts"]))
        gaps = np.abs(shares - then["shares"]).max(0)
        spread = 1 / block.draws + 1 / then["draws"]
        by_chance = math.sqrt(math.log(2 * tests / _FALSE_ALARMS) * spread / 2)
        if len(changed := np.flatnonzero(gaps > max(_LEAST_CHANGE, by_chance))):
            names = block.names()
            changes |= {names[then["columns"][place]]: gaps[place] for place in changed}
    return listed(sorted(changes, key=lambda name: -changes[name])) or None


def _blocks(inputs: Inputs, encoder: FeatureEncoder) -> dict[str, _Block]:
    links, blocks = inputs.graph.links, {}
    sizes = None if inputs.offsets is None else np.diff(inputs.offsets)
    most = len(inputs.graph) if sizes is None else np.count_nonzero(sizes)

    def add(name: str, matrix: Matrix, names: Callable[[], list[str]] | None = None) -> None:
        if count := matrix.shape[0]:
            rows = np.random.default_rng(0).choice(count, min(count, _MOST_ROWS), replace=False)
            sample = matrix[:, None] if matrix.ndim == 1 else matrix
            draws = int(min(len(rows), most))
            blocks[name] = _Block(sample[np.sort(rows)], names or (lambda: [name]), draws)

    if not most:
        return blocks
    add("nodes", inputs.x, encoder.column_names)
    add("degree", links.degrees + np.bincount(links.indices, minlength=links.size))
    if not isinstance(inputs.x, np.ndarray):
        add("number of active features", np.diff(inputs.x.indptr))
    if sizes is not None:
        add("number of nodes", sizes[sizes > 0])
    if inputs.edge_attr is not None and encoder.edges.width:
        add("edges", inputs.edge_attr, encoder.edges.names)
    if inputs.item_x is not None:
        add("items", inputs.item_x, encoder.items.names)
    return blocks


def _dense(rows: Matrix, columns: Ints) -> Floats:
    # Rounded, so that the last digit of a logarithm does not carry a common value over a cut.
    return as_dense(rows[:, columns]).astype(np.float64).round(4)


def _shares(values: Floats, cuts: Floats) -> Floats:
    """Below each cut, then up to each: in a column of few values, the two differ."""
    return np.array(
        [side(values, cut).mean(0) for side in (np.less, np.less_equal) for cut in cuts]
    )
