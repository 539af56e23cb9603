"""An explanation as a card: its drawing, beside the sum that gives its score."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from foveal.errors import counted
from foveal.methods.reasons import OTHER_NODES, REMAINDER
from foveal.reports import text
from foveal.reports.drawings import Drawing, draw
from foveal.reports.explanation import Explanation
from foveal.reports.layout import WIDTH
from foveal.reports.rendering import macros

_MOST_OTHERS, _MOST_COLUMNS = 6, 5
_LEAST_REMAINDER = 0.02
"""As a share of the longest bar. A smaller one is left to the word "approximately"."""
_BARS = 186
_NAME_EMS = 14.6


class Line(NamedTuple):
    name: str
    note: str
    value: str
    left: float = 0.0
    width: float = 0.0
    negative: bool = False


@dataclass(frozen=True)
class Card:
    explanation: Explanation
    answer: str
    is_value: bool
    drawing: Drawing | None
    lines: list[Line]
    zero: float
    """Where the bars start."""
    score: str
    rest: str
    """What the drawing or the sum leaves out, as a sentence."""
    columns: list[tuple[str, float]]


def card_of(explanation: Explanation) -> Card:
    prediction = explanation.to_json()["prediction"]
    is_value = explanation.probability is None and isinstance(prediction, float)
    answer = text.number(prediction, 4) if is_value else text.cut(prediction)
    if explanation.error is not None:
        return Card(explanation, "", False, None, [], 0, "", "", [])
    drawing = draw(explanation)
    named = drawing.named if drawing else []
    parts = [(name, _note(one.hop, one.label), one.contribution) for name, one in named]
    listed, noun = {one.id for _, one in named}, "atom" if explanation.smiles else "node"
    read = [one for one in explanation.field if not one.relay]
    rest, remark = [one.contribution for one in read if one.id not in listed], ""
    other = dict(explanation.other)
    if any(rest):
        others = counted(len(rest), f"weaker {noun}")
        name = "all weaker nodes" if OTHER_NODES in other else others
        parts.append(("", name, sum(rest) + other.pop(OTHER_NODES, 0.0)))
        share = sum(map(abs, rest)) / (sum(abs(one.contribution) for one in read) or 1)
        remark = f"{others} {'holds' if len(rest) == 1 else 'hold'} {text.percent(share)}"
        remark += f" of the {noun}s’ weight."
    scale = max(map(abs, [0.0, *other.values(), *(value for *_, value in parts)]))
    if explanation.approximate and abs(other.get(REMAINDER, 0.0)) < _LEAST_REMAINDER * scale:
        other.pop(REMAINDER, None)
    ranked = sorted(other.items(), key=lambda part: -abs(part[1]))
    # What is too small to show in any decimal place is not worth a line.
    ranked = [part for part in ranked if text.signed(part[1], scale).strip("0.")]
    parts += [("", name, value) for name, value in ranked[:_MOST_OTHERS]]
    if more := ranked[_MOST_OTHERS:]:
        parts.append(("", counted(len(more), "other part"), sum(part for _, part in more)))
    lines, zero, score = _lines(parts, explanation)
    columns = sorted(explanation.columns.items(), key=lambda column: -abs(column[1]))
    return Card(
        explanation, answer, is_value, drawing, lines, zero, score, remark, columns[:_MOST_COLUMNS]
    )


def as_html(explanation: Explanation) -> Markup:
    """For a notebook: it brings no style sheet or script to its host."""
    return macros("pictures.html").in_notebook(card_of(explanation))


def as_svg(explanation: Explanation) -> Markup:
    """A file that stands alone."""
    return macros("pictures.html").alone(card_of(explanation))


def _note(hop: int | None, label: str | None) -> str:
    return "centre" if hop == 0 else text.label(label)


def _lines(
    parts: list[tuple[str, str, float]], explanation: Explanation
) -> tuple[list[Line], float, str]:
    values = [value if math.isfinite(value) else 0.0 for *_, value in parts]
    low, high = min([0.0, *values]), max([0.0, *values])
    scale = max(high, -low) or abs(explanation.score)
    room = WIDTH - _BARS - 8 - 12 * text.width(text.signed(scale))
    unit = max(room, 20) / (high - low or 1)
    zero = _BARS - low * unit
    lines = []
    for (name, note, value), size in zip(parts, values, strict=True):
        name = text.fitted(name, _NAME_EMS - min(text.width(note[:20]) + 0.6, 6) * bool(note))
        note = text.fitted(note, _NAME_EMS - text.width(name) - 0.5)
        bar = float(zero + min(size, 0) * unit), float(abs(size) * unit), size < 0
        lines.append(Line(name, note, text.signed(value, scale), *bar))
    # The base has no bar: for a value it can dwarf all the rest.
    lines.append(Line("", "starting point", text.signed(explanation.base, scale)))
    return lines, float(zero), text.signed(explanation.score, scale).removeprefix("+")
