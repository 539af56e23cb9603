"""All that comes before training, and is the same whichever method trains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any
from warnings import warn

import numpy as np

from foveal.errors import InputError, listed
from foveal.estimators.encoding import Arranged, Fingerprint, arrange, fingerprint, item_order
from foveal.estimators.labels import Labels
from foveal.estimators.links import (
    LINK,
    as_pairs,
    draw_non_links,
    listed_links,
    with_non_links,
    with_twins,
)
from foveal.estimators.posing import fit_encoder, has_weight, pose
from foveal.estimators.settings import Settings
from foveal.estimators.splitting import Division, cv_divisions, divide, strata_of
from foveal.features.checks import find_warnings
from foveal.features.encoder import FeatureEncoder
from foveal.features.targets import Targets, labelled
from foveal.features.values import find_column
from foveal.graph.arrays import Bools, Ints
from foveal.graph.data import Data
from foveal.graph.graph import Graph
from foveal.graph.origin import Split
from foveal.graph.pair_set import PairSet
from foveal.training.problem import Problem
from foveal.training.progress import Progress


@dataclass(frozen=True, eq=False)
class Prepared:
    data: Data
    division: Division
    aside: Ints
    """The validation rows kept for `--coverage`. `problem` holds them back like test rows."""
    labels: Labels
    encoder: FeatureEncoder
    non_links: Ints | None
    arranged: Arranged
    problem: Problem

    @cached_property
    def answers(self) -> np.ndarray:
        """Every row's labels, in the user's order and units."""
        return self.labels.targets.encode(self.data.table, self.data.origin)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint(self.data, self.arranged)

    @cached_property
    def warnings(self) -> list[str]:
        return find_warnings(self.data, self.labels.targets, self.encoder, self.division.split)

    def announce(self, progress: Progress) -> None:
        warnings = (f"Warning: {text}" for text in self.warnings)
        for line in [*self.data.origin.notes, *self.encoder.notes, *warnings]:
            progress.say(line)


@dataclass(frozen=True, eq=False)
class Question:
    """Which columns of which items are to be predicted."""

    data: Data
    settings: Settings
    columns: list[str]
    usable: Bools
    only_links: bool
    """Whether non-links are to be sampled."""
    strata: Callable[[], Ints]

    def divide(self, split: Any, fold: str | None, seed: int) -> Division:
        return divide(self.data, self.usable, self.strata, split, fold, seed)

    def folds(self, split: Any, count: int) -> list[Division]:
        return cv_divisions(self.data, self.usable, self.strata, split, count, self.settings.seed)

    def prepare(self, division: Division, seed: int) -> Prepared:
        data, columns, settings, non_links = self.data, self.columns, self.settings, None
        exclude = [*columns, *data.origin.targets]
        if settings.weight is not None:
            exclude.append(find_column(data.table, settings.weight, data.origin))
        if barred := [name for name in data.origin.use if name in (*exclude, *division.columns)]:
            warn(
                f"--use has no effect on {listed(barred)}: a target, a weight or a column that "
                "decides the split is never a feature",
                stacklevel=2,
            )
        if isinstance(data, PairSet) and self.only_links:
            non_links = draw_non_links(data, seed, division)
            division = with_twins(division, len(data))
            data = with_non_links(data, self.usable, non_links)
            columns, exclude = [LINK], data.table.columns
        train, val, test = division.split
        aside = val[:0] if settings.coverage is None else _half_of_val(data, division, seed)
        held = Split(train, np.setdiff1d(val, aside), np.union1d(test, aside))
        targets = _infer(data, columns, settings, np.concatenate([train, held.val]))
        labels, encoder = Labels.fit(targets, data, train), fit_encoder(data, division, exclude)
        arranged = arrange(data, encoder)
        problem = pose(data, replace(division, split=held), arranged, encoder, labels, settings)
        return Prepared(data, division, aside, labels, encoder, non_links, arranged, problem)


def ask(data: Data, settings: Settings, targets: Sequence[str] = ()) -> Question:
    if settings.task == "link":
        data, settings = as_pairs(data), replace(settings, task="binary")
    columns = [
        find_column(data.table, name, data.origin) for name in targets or data.origin.targets
    ]
    data = data.as_written(columns) if isinstance(data, Graph) else data
    weighed = has_weight(data, settings.weight)
    if isinstance(data, PairSet) and (links := listed_links(data, columns)) is not None:
        one_stratum = np.zeros(len(links), np.int64)
        return Question(data, settings, columns, links & weighed, True, lambda: one_stratum)
    if not columns:
        choices = f"; its columns are {listed(data.table.columns, 12)}" if data.table.width else ""
        raise InputError(f"{data.origin.name}: name the column to predict with --target{choices}")

    @cache
    def strata() -> Ints:
        return strata_of(_infer(data, columns, settings, None), data)

    return Question(data, settings, columns, labelled(data.table, columns) & weighed, False, strata)


def _half_of_val(data: Data, division: Division, seed: int) -> Ints:
    """Drawn without a look at the labels, and whatever the order of the rows."""
    order = item_order(data)
    rows = np.random.default_rng([seed, 2]).permutation(order[np.isin(order, division.split.val)])
    half = len(rows) // 2
    if division.timeline is not None and half:
        # The latest row stays, so that the graph which validation sees holds both halves.
        rows = np.delete(rows, division.timeline.items[rows].argmax())
    return np.sort(rows[:half])


def _infer(data: Data, columns: list[str], settings: Settings, rows: Ints | None) -> Targets:
    task, positive = settings.task, settings.positive
    return Targets.fit(data.table, columns, rows, task=task, positive=positive, origin=data.origin)
