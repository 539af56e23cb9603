"""A fitted model, with all that it needs to predict from a user's data."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from torch import Tensor

from foveal.errors import InputError, listed
from foveal.estimators.answering import Tables, Values, by_row, for_all
from foveal.estimators.coverage import coverage_figures
from foveal.estimators.drift import DriftWarning, Profile, find_drift
from foveal.estimators.encoding import Arranged, Fingerprint, arrange, matches
from foveal.estimators.labels import Labels
from foveal.estimators.links import as_pairs
from foveal.estimators.page import Page
from foveal.estimators.posing import as_in_training
from foveal.estimators.settings import Settings
from foveal.estimators.tables import molecule_columns, prediction_table, vector_table
from foveal.features.classes import has_label
from foveal.features.encoder import FeatureEncoder
from foveal.features.values import column_of
from foveal.graph.arrays import Floats, Ints
from foveal.graph.data import Data, graph_of, item_count
from foveal.graph.origin import Split
from foveal.methods.model import Model
from foveal.training.conformal import Conformal
from foveal.training.problem import Inputs

ITEMS = {"node": "nodes", "graph": "whole graphs", "link": "pairs of nodes"}


class Memory(NamedTuple):
    """What a model keeps of its data. Items are numbered as `Arranged` numbers them."""

    fingerprint: Fingerprint
    split: Split
    """Calibration rows are among `val`."""
    train_labels: Tensor
    non_links: Ints | None
    """The sampled non-links, where the table listed links alone."""


class Scored(NamedTuple):
    """A model's scores for the labelled items of one part of the split."""

    part: str
    inputs: Inputs
    items: Ints
    scores: Tensor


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
        data = self.items_of(data)
        return for_all(data, self._expecter(data, known, batch_size, with_drift=True))

    def vectors(
        self, data: Data, known: Sequence[str] = (), batch_size: int | None = None
    ) -> Floats:
        """As `expected`. Where no item could be read, their width is unknown and 0."""
        data = self.items_of(data)
        return for_all(data, self._vectoriser(data, known, batch_size))

    def predictions(
        self,
        data: Data,
        known: Sequence[str] = (),
        batch_size: int | None = None,
        coverage: float | None = None,
    ) -> pl.DataFrame:
        data = self.items_of(data)
        return self.predictor(data, known, batch_size, coverage)(np.arange(item_count(data)))

    def predictor(
        self,
        data: Data,
        known: Sequence[str] = (),
        batch_size: int | None = None,
        coverage: float | None = None,
        *,
        with_drift: bool = True,
    ) -> Tables:
        """Does the work that all rows of `items_of(data)` share, and warns of unlike data."""
        data = self.items_of(data)
        limits = None if coverage is None and self.conformal is None else self.limits(coverage)
        expected = self._expecter(data, known, batch_size, with_drift)
        unfamiliar = self.encoder.unfamiliar(data)

        def table(rows: Ints) -> pl.DataFrame:
            answers = prediction_table(self.labels, data.ids[rows], expected(rows), limits)
            return answers.with_columns(molecule_columns(data, rows, unfamiliar))

        return table

    def embedder(
        self, data: Data, known: Sequence[str] = (), batch_size: int | None = None
    ) -> Tables:
        """As `predictor`, for tables of vectors."""
        data = self.items_of(data)
        vectors = self._vectoriser(data, known, batch_size)
        return lambda rows: vector_table(data, rows, vectors(rows))

    def limits(self, coverage: float | None = None) -> Floats:
        """The conformal limits at a coverage; by default, at that of the fit."""
        level = self.settings.coverage if coverage is None else coverage
        if self.conformal is None or level is None:
            raise InputError(
                "the model has no calibration rows for sets or intervals; "
                "fit it again with --coverage, which sets some aside"
            )
        return self.conformal.limits(level)

    def metrics(self, expected: Floats, y: np.ndarray) -> dict[str, float]:
        metrics, level = self.labels.metrics(expected, y), self.settings.coverage
        if self.conformal is not None and level is not None:
            metrics |= coverage_figures(self.labels, self.conformal, level, expected, y)
        return metrics

    def expected_at(self, arranged: Arranged, rows: Ints) -> Floats:
        return self.labels.expected(self.model.predict(arranged.inputs, arranged.positions(rows)))

    def arrange(self, data: Data, known: Sequence[str] = ()) -> tuple[Arranged, bool]:
        """The data with the labels that the model may know, and whether it is that of the fit."""
        self._check(data, known)
        arranged = arrange(data, self.encoder)
        self.model.check_room(arranged.inputs, training=False)
        familiar = matches(self.memory.fingerprint, data, arranged)
        inputs, split = arranged.inputs, self.memory.split
        if known:
            evidence = self.labels.encode(self.as_targets(data, known), data.origin)
            inputs = replace(inputs, known=evidence[arranged.order.astype(np.int64)])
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
            {name: column_of(data.table, given, data.origin) for name, given in pairs}
        )

    def _expecter(
        self, data: Data, known: Sequence[str], batch_size: int | None, with_drift: bool
    ) -> Values:
        arranged = self._ready(data, known, with_drift)

        def start() -> Values:
            score = self.model.predictor(arranged.inputs, batch_size)
            return lambda items: self.labels.expected(score(items))

        return by_row(data, arranged, self._minding_memory(start), self.labels.task.outputs)

    def _vectoriser(self, data: Data, known: Sequence[str], batch_size: int | None) -> Values:
        arranged = self._ready(data, known, with_drift=True)

        def start() -> Values:
            embed = self.model.embedder(arranged.inputs, batch_size)
            return lambda items: embed(items).numpy()

        return by_row(data, arranged, self._minding_memory(start), 0)

    def _minding_memory(self, start: Callable[[], Values]) -> Callable[[], Values]:
        def started() -> Values:
            with self.model.minding_memory(training=False):
                compute = start()

            def values(items: Ints) -> Floats:
                with self.model.minding_memory(training=False):
                    return compute(items)

            return values

        return started

    def _ready(self, data: Data, known: Sequence[str], with_drift: bool) -> Arranged:
        arranged, familiar = self.arrange(data, known)
        is_checked = with_drift and not familiar
        if is_checked and (changed := find_drift(self.profile, arranged.inputs, self.encoder)):
            warnings.warn(
                f"{data.origin.name} looks unlike the data of the fit in {changed}; scores, "
                "probabilities and coverage may not hold for it",
                DriftWarning,
                stacklevel=5,
            )
        return arranged

    def _holds_labels(self, data: Data) -> bool:
        columns = self.labels.targets.columns
        if not set(columns) <= set(data.table.columns):
            return False
        return any(has_label(data.table[name].drop_nulls()).any() for name in columns)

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
            verb = "read" if graph_of(data).stored is None else "prepare"
            raise InputError(f"{name}: {verb} it {fix} --directed, as the model's data was read")
        if known and self.level != "node":
            raise InputError("--known gives neighbours' labels, so it is for node models alone")
