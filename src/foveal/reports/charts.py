"""The report's charts, as coordinates. None of them grows with the number of rows."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from foveal.graph.arrays import Floats
from foveal.reports.axes import Axis, line, spots, thinned
from foveal.reports.explanation import Explanation
from foveal.reports.records import Outcomes
from foveal.reports.scores import wilson

_ACROSS, _UP = (52, 348), (240, 10)
_MOST_EPOCHS, _MOST_SPOTS, _FARTHEST_HOP = 150, 1500, 6


class Trace(NamedTuple):
    y: Axis
    path: Markup
    kept: float
    """The height of the line at the epoch that was kept."""


class Curve(NamedTuple):
    title: str
    epochs: int
    best: int
    x: Axis
    loss: Trace
    merit: Trace | None


class Plot(NamedTuple):
    x: Axis
    y: Axis
    marks: list[Any]


class Scatter(NamedTuple):
    name: str
    rows: int
    drawn: int
    plot: Plot
    errors: Plot
    within: list[float]
    """What half and nine tenths of the errors stay within."""


class Ring(NamedTuple):
    name: str
    nodes: float
    share: float


def learning_curve(curve: Mapping[str, Any]) -> Curve:
    epochs = len(curve["losses"])
    x = Axis(0, epochs, 44, 250, 4, "whole")

    def trace(values: Sequence[float], bottom: float, top: float) -> Trace:
        heights, places = np.array(values, float), thinned(len(values), _MOST_EPOCHS)
        y = Axis.around(heights, bottom, top, 4)
        kept = np.nan_to_num(heights[min(max(curve["best_epoch"], 1), len(values)) - 1])
        return Trace(y, line(x.at(places + 1), y.at(heights[places])), float(y.at(kept)))

    merit = trace(curve["merits"], 172, 108) if curve["merits"] else None
    loss = trace(curve["losses"], 82 if merit else 172, 18)
    return Curve(curve["title"], epochs, curve["best_epoch"], x, loss, merit)


def calibration(outcomes: Outcomes) -> Plot:
    """Rows in bins of stated probability, against how often the statement was true."""
    truth, model = outcomes.truth.ravel(), outcomes.model
    happened = truth == (model.decided if outcomes.task == "multiclass" else 1)
    known = ~np.isnan(truth) & np.isfinite(model.chances.ravel())
    chances, happened = model.chances.ravel()[known], happened[known]
    count = 10 if len(chances) >= 500 else 5
    bins = np.minimum(chances * count, count - 1).astype(np.int64)
    x, y = (Axis(0, 1, *ends, form="percent") for ends in (_ACROSS, _UP))
    marks = []
    sums = (np.bincount(bins, weights).tolist() for weights in (None, chances, happened))
    for rows, stated, seen in zip(*sums, strict=True):
        if rows:
            heights = y.at(np.array([seen / rows, *wilson(seen / rows, rows)])).tolist()
            radius = 2.5 + 5 * (rows / len(chances)) ** 0.5
            marks.append((float(x.at(stated / rows)), *heights, radius, rows))
    return Plot(x, y, marks)


def scatter(name: str, truth: Floats, values: Floats) -> Scatter | None:
    known = np.isfinite(truth) & np.isfinite(values)
    truth, values = truth[known], values[known]
    if not len(truth):
        return None
    errors = values - truth
    # Even steps through the errors in order keep their spread, and the worst at both ends.
    drawn = np.argsort(errors)[thinned(len(errors), _MOST_SPOTS)]
    x, y = (Axis.around([truth[drawn], values[drawn]], *ends, 6) for ends in (_ACROSS, _UP))
    plot = Plot(x, y, spots(x.at(truth[drawn]), y.at(values[drawn])))
    within = np.quantile(np.abs(errors), [0.5, 0.9]).tolist()
    return Scatter(name, len(truth), len(drawn), plot, _histogram(errors), within)


def reach(sample: Sequence[Explanation]) -> list[Ring]:
    """By distance from the centre: the nodes read for a row, and their share of its reasons."""
    nodes, weights = np.zeros(_FARTHEST_HOP + 1), np.zeros(_FARTHEST_HOP + 2)
    for one in sample:
        read = [c for c in one.field if c.hop is not None and not c.relay]
        hops = np.array([min(c.hop or 0, _FARTHEST_HOP) for c in read], np.int64)
        nodes += np.bincount(hops, minlength=len(nodes))
        own = np.bincount(hops, [abs(c.contribution) for c in read], len(weights)).astype(float)
        own[-1] = sum(map(abs, one.other.values()))
        weights += np.nan_to_num(own / (own.sum() or 1))
    if not weights[:-1].any():
        return []
    names = ["the centre", "1 step", *(f"{hop} steps" for hop in range(2, _FARTHEST_HOP))]
    names.append(f"{_FARTHEST_HOP} or more")
    shares = (weights / (weights.sum() or 1)).tolist()
    rings = [
        Ring(names[hop], float(nodes[hop] / len(sample)), shares[hop])
        for hop in range(np.flatnonzero(nodes).max() + 1)
    ]
    return [*rings, Ring("other parts", np.nan, shares[-1])] if shares[-1] > 0.005 else rings


def _histogram(errors: Floats) -> Plot:
    extent = 1.15 * float(np.quantile(np.abs(errors), 0.99)) or 1.0
    bins = 21 if len(errors) >= 150 else 11
    counts, edges = np.histogram(errors.clip(-extent, extent), bins, (-extent, extent))
    x, y = Axis(-extent, extent, *_ACROSS, 6), Axis(0, 1.05 * counts.max(), *_UP, form="whole")
    lefts, tops = x.at(edges).tolist(), y.at(counts).tolist()
    width = lefts[1] - lefts[0] - 1
    return Plot(x, y, [(a, top, width, y.start - top) for a, top in zip(lefts, tops, strict=False)])
