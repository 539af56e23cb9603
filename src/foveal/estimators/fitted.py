"""A fitted model, with all that it needs to predict from a user's data."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from torch import Tensor

from foveal.errors import InputError, listed
from foveal.estimators.coverage import coverage_figures
from foveal.estimators.drift import DriftWarning, Profile, find_drift
from foveal.estimators.encoding import Arranged, arrange, fingerprint
from foveal.estimators.labels import Labels
from foveal.estimators.links import as_pairs
from foveal.estimators.page import Page
from foveal.estimators.posing import as_in_training
from foveal.estimators.settings import Settings
from foveal.estimators.tables import molecule_columns, prediction_table
from foveal.features.encoder import FeatureEncoder
from foveal.features.targets import labelled
from foveal.features.values import find_column
from foveal.graph.arrays import Floats, Ints
from foveal.graph.data import Data, graph_of, readable
from foveal.graph.origin import Origin, Split
from foveal.methods.model import Model
from foveal.training.conformal import Conformal

ITEMS = {"node": "nodes", "graph": "whole graphs", "link": "pairs of nodes"}


class Memory(NamedTuple):
    """What a model keeps of its data. Items are numbered as `Arranged` numbers them."""

    fingerprint: str
    split: Split
    """Calibration rows are among `val`."""
    train_labels: Tensor
    non_links: Ints | None
    """The sampled non-links, where the table listed links alone."""


class Evaluation(NamedTuple):
    part: str
    """`test` on the data of the fit, `labelled` on any other."""
    rows: int
    metrics: dict[str, float]


@dataclass(frozen=True, eq=False)
class Fitted:
    level: str
    settings: Settings
    encoder: FeatureEncoder
    labels: Labels
    model: Model
    memory: Memory
    read_options: Mapping[str, Any]
    record: dict[str, Any] = field(default_factory=dict)
    """The contents of `metrics.json`."""
    profile: Profile = field(default_factory=dict)
    conformal: Conformal | None = None
    report: Page | None = None

    def expected(
        self, data: Data, known: Sequence[str] = (), batch_size: int | None = None
    ) -> Floats:
        """Probabilities or values, a row for each of the data's own items; NaN for one unread."""
        return self._for_items(self.expected_at, data, known, batch_size, self.labels.task.outputs)

    def vectors(
        self, data: Data, known: Sequence[str] = (), batch_size: int | None = None
    ) -> Floats:
        """As `expected`. Where no item could be read, their width is unknown and 0."""

        def embed(arranged: Arranged, rows: Ints, batch_size: int | None) -> Floats:
            return self.model.embed(arranged.inputs, arranged.positions(rows), batch_size).numpy()

        return self._for_items(embed, data, known, batch_size, 0)

    def predictions(
        self,
        data: Data,
        known: Sequence[str] = (),
        batch_size: int | None = None,
        coverage: float | None = None,
    ) -> pl.DataFrame:
        data = self.items_of(data)
        limits = None if coverage is None and self.conformal is None else self.limits(coverage)
        expected = self.expected(data, known, batch_size)
        table = prediction_table(self.labels, data.ids[: len(expected)], expected, limits)
        return table.with_columns(molecule_columns(data, self.encoder.unfamiliar(data)))

    def limits(self, coverage: float | None = None) -> Floats:
        """The conformal limits at a coverage; by default, at that of the fit."""
        level = self.settings.coverage if coverage is None else coverage
        if self.conformal is None or level is None:
            raise InputError(
                "the model has no calibration rows for sets or intervals; "
                "fit it again with --coverage, which sets some aside"
            )
        return self.conformal.limits(level)

    def scored(
        self, arranged: Arranged, answers: pl.DataFrame, origin: Origin, rows: Ints, part: str
    ) -> Evaluation:
        rows = rows[labelled(answers, self.labels.targets.columns)[rows]]
        if not len(rows):
            return Evaluation(part, 0, {})
        y = self.labels.targets.encode(answers, origin)[rows]
        expected, level = self.expected_at(arranged, rows), self.settings.coverage
        metrics = self.labels.metrics(expected, y)
        if self.conformal is not None and level is not None:
            metrics |= coverage_figures(self.labels, self.conformal, level, expected, y)
        return Evaluation(part, len(rows), metrics)

    def expected_at(self, arranged: Arranged, rows: Ints, batch_size: int | None = None) -> Floats:
        scores = self.model.predict(arranged.inputs, arranged.positions(rows), batch_size)
        return self.labels.expected(scores)

    def arrange(self, data: Data, known: Sequence[str] = ()) -> tuple[Arranged, bool]:
        """The data with the labels that the model may know, and whether it is that of the fit."""
        self._check(data, known)
        arranged = arrange(data, self.encoder)
        familiar = fingerprint(data, arranged) == self.memory.fingerprint
        inputs, split = arranged.inputs, self.memory.split
        if known:
            evidence = self.labels.encode(self.as_targets(data, known), data.origin)
            inputs = replace(inputs, known=evidence[arranged.order])
        elif familiar:
            inputs = as_in_training(inputs, split, self.labels.task, self.memory.train_labels)
        elif self.model.uses_labels and self._holds_labels(data):
            warnings.warn(
                f"{data.origin.name} is not the data of the fit, so its labels are not used as "
                "evidence for other nodes; to use them, name their column with --known",
                stacklevel=2,
            )
        return replace(arranged, inputs=inputs), familiar

    def items_of(self, data: Data) -> Data:
        return as_pairs(data) if self.level == "link" else data

    def as_targets(self, data: Data, columns: Sequence[str]) -> pl.DataFrame:
        targets = self.labels.targets.columns
        if len(columns) != len(targets):
            raise InputError(f"name one column for each of the model's targets: {listed(targets)}")
        pairs = zip(targets, columns, strict=True)
        return pl.DataFrame(
            {name: data.table[find_column(data.table, given, data.origin)] for name, given in pairs}
        )

    def _for_items(
        self,
        compute: Callable[[Arranged, Ints, int | None], Floats],
        data: Data,
        known: Sequence[str],
        batch_size: int | None,
        width: int,
    ) -> Floats:
        data = self.items_of(data)
        arranged, familiar = self.arrange(data, known)
        if not familiar and (changed := find_drift(self.profile, arranged.inputs, self.encoder)):
            warnings.warn(
                f"{data.origin.name} looks unlike the data of the fit in {changed}; scores, "
                "probabilities and coverage may not hold for it",
                DriftWarning,
                stacklevel=4,
            )
        is_read = readable(data)[: data.origin.items]
        rows = np.flatnonzero(is_read)
        values = compute(arranged, rows, batch_size) if len(rows) else np.empty((0, width))
        padded = np.full((len(is_read), values.shape[1]), np.nan, values.dtype)
        padded[rows] = values
        return padded

    def _holds_labels(self, data: Data) -> bool:
        columns = self.labels.targets.columns
        return set(columns) <= set(data.table.columns) and bool(labelled(data.table, columns).any())

    def _check(self, data: Data, known: Sequence[str]) -> None:
        name = data.origin.name
        if data.level != self.level:
            raise InputError(
                f"{name} holds {ITEMS[data.level]}, but the model predicts {ITEMS[self.level]}"
            )
        if not len(data):
            raise InputError(f"{name} has no rows to predict")
        if graph_of(data).directed != self.model.shape.directed:
            fix = "with" if self.model.shape.directed else "without"
            raise InputError(f"{name}: read it {fix} --directed, as the model's data was read")
        if known and self.level != "node":
            raise InputError("--known gives neighbours' labels, so it is for node models alone")
