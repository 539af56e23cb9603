"""Which classes and labels the model gets right. Of very many, the commonest are shown."""

import math
from typing import NamedTuple

import numpy as np

from foveal.reports import text
from foveal.reports.drawings import shade
from foveal.reports.records import Outcomes
from foveal.reports.rendering import COLOURS

_MOST_CLASSES, _MOST_LABELS, _MOST_MIX_UPS = 12, 25, 5
_UNSEEN = "(not seen in training)"


class Cell(NamedTuple):
    rows: int
    brief: str
    fill: str
    is_dark: bool


class Confusion(NamedTuple):
    names: list[str]
    cells: list[list[Cell]]
    """A row for each true class."""
    margin: float
    """The room that the names need."""
    folded: int
    """How many classes share the last row and column."""
    mix_ups: list[tuple[str, str, int]]


class Tally(NamedTuple):
    name: str
    true: int
    found: int
    false_alarms: int

    @property
    def recall(self) -> float:
        return self.found / self.true if self.true else math.nan

    @property
    def precision(self) -> float:
        said = self.found + self.false_alarms
        return self.found / said if said else math.nan


def confusion(outcomes: Outcomes) -> Confusion:
    names, truth, decided = _numbered(outcomes)
    kept, folded = np.arange(len(names)), 0
    if len(names) > _MOST_CLASSES:
        kept = _commonest(np.bincount(truth, minlength=len(names)), _MOST_CLASSES - 1)
        folded = len(names) - len(kept)
    places = np.full(len(names), len(kept))
    places[kept] = np.arange(len(kept))
    shown = [text.fitted(names[number], 9) for number in kept]
    shown += [f"{folded:,} others"] if folded else []
    counts = np.zeros((len(shown), len(shown)), np.int64)
    np.add.at(counts, (places[truth], places[decided]), 1)
    cells = [
        [_cell(count, sum(row), true, said, folded > 0 and true == said == len(kept))
         for said, count in enumerate(row)]
        for true, row in enumerate(counts.tolist())
    ]  # fmt: skip
    pairs, times = np.unique((truth * len(names) + decided)[truth != decided], return_counts=True)
    mix_ups = [
        (names[pairs[n] // len(names)], names[pairs[n] % len(names)], int(times[n]))
        for n in _commonest(times, _MOST_MIX_UPS * (len(names) > 3))
        if times[n] > 1
    ]
    return Confusion(shown, cells, 11 * max(map(text.width, shown)), folded, mix_ups)


def tallies(outcomes: Outcomes) -> tuple[list[Tally], int]:
    """For each class or label; and how many are left out."""
    if outcomes.task == "multilabel":
        names, most = list(outcomes.names), _MOST_LABELS
        yes, said = outcomes.truth == 1, outcomes.model.decided == 1
        true, found, false = (m.sum(0) for m in (yes, yes & said, (outcomes.truth == 0) & said))
    else:
        (names, truth, decided), most = _numbered(outcomes), _MOST_CLASSES
        parts = truth, truth[truth == decided], decided[truth != decided]
        true, found, false = (np.bincount(part, minlength=len(names)) for part in parts)
    kept = range(len(names)) if len(names) <= most else _commonest(true, most)
    rows = [Tally(names[n], int(true[n]), int(found[n]), int(false[n])) for n in kept]
    return rows, len(names) - len(rows)


def _numbered(outcomes: Outcomes) -> tuple[list[str], np.ndarray, np.ndarray]:
    names, unseen = list(outcomes.classes), outcomes.truth < 0
    truth = np.where(unseen, len(names), outcomes.truth).astype(np.int64)
    return names + [_UNSEEN] * bool(unseen.any()), truth, outcomes.model.decided


def _commonest(counts: np.ndarray, most: int) -> np.ndarray:
    return np.argsort(-counts, kind="stable")[:most]


def _cell(count: int, row: int, true: int, said: int, is_mixed: bool) -> Cell:
    """Among the folded classes right and wrong answers share a cell, so it has neither colour."""
    strength = 0.1 + 0.9 * count / row if count else 0
    colour = COLOURS["line" if is_mixed else "blue" if true == said else "orange"]
    unit, suffix = (1e6, "M") if count >= 999_500 else (1e3, "k")
    brief = str(count) if count < 1000 else f"{count / unit:.{int(count < 9.95 * unit)}f}{suffix}"
    return Cell(count, brief, shade(colour, strength), strength > 0.75 and not is_mixed)
