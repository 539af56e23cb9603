"""A fitted model, with all that it needs to predict from a user's data."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from torch import Tensor

from foveal.errors import InputError, listed
from foveal.estimators.encoding import Arranged, arrange, fingerprint
from foveal.estimators.labels import Labels
from foveal.estimators.links import LINK, as_pairs, draw_non_links, listed_links, with_non_links
from foveal.estimators.posing import as_in_training
from foveal.estimators.settings import Settings
from foveal.features.encoder import FeatureEncoder
from foveal.features.targets import labelled
from foveal.features.values import find_column
from foveal.graph.arrays import Floats, Ints
from foveal.graph.data import Data, graph_of
from foveal.graph.origin import Origin, Split
from foveal.graph.pair_set import PairSet
from foveal.methods.model import Model

ITEMS = {"node": "nodes", "graph": "whole graphs", "link": "pairs of nodes"}


class Memory(NamedTuple):
    """What a model keeps of its data. Items are numbered as `Arranged` numbers them."""

    fingerprint: str
    split: Split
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

    def expected(
        self, data: Data, known: Sequence[str] = (), batch_size: int | None = None
    ) -> Floats:
        """Probabilities or values, a row for each of the data's own items."""
        data = self._items_of(data)
        arranged, _ = self.arrange(data, known)
        return self.expected_at(arranged, np.arange(data.origin.items or len(data)), batch_size)

    def predictions(
        self, data: Data, known: Sequence[str] = (), batch_size: int | None = None
    ) -> pl.DataFrame:
        data = self._items_of(data)
        expected = self.expected(data, known, batch_size)
        return self.labels.table(data.ids[: len(expected)], expected)

    def evaluate(
        self,
        data: Data,
        known: Sequence[str] = (),
        answers: pl.DataFrame | None = None,
        columns: Sequence[str] = (),
    ) -> Evaluation:
        """The labels are `answers`, else the data's `columns`, else those of the fit."""
        data = self._items_of(data)
        arranged, familiar = self.arrange(data, known)
        if familiar and self.settings.refit:
            raise InputError(
                f"{data.origin.name}: the model was refitted on all of this data's labels; "
                "its test scores from before that are in metrics.json"
            )
        if isinstance(data, PairSet) and self.memory.non_links is not None and answers is None:
            columns = columns or data.origin.targets or [c for c in data.table.columns if c == LINK]
            if (links := listed_links(data, columns)) is not None:
                drawn = (
                    self.memory.non_links if familiar else draw_non_links(data, self.settings.seed)
                )
                data, columns = with_non_links(data, links, drawn), ()
                arranged, _ = self.arrange(data)
        test = self.memory.split.test
        if familiar and known and arranged.inputs.known is not None:
            arranged.inputs.known[test] = self.labels.task.blank(len(test))
        if answers is None:
            answers = self._as_targets(data, columns or self.labels.targets.columns)
        rows = arranged.order[test[test < len(data)]] if familiar else np.arange(len(data))
        evaluation = self.scored(
            arranged, answers, data.origin, rows, "test" if familiar else "labelled"
        )
        if not evaluation.rows:
            which = "test row of the model's split" if familiar else "row"
            raise InputError(f"{data.origin.name}: no {which} has a label, so none can be scored")
        return evaluation

    def scored(
        self, arranged: Arranged, answers: pl.DataFrame, origin: Origin, rows: Ints, part: str
    ) -> Evaluation:
        rows = rows[labelled(answers, self.labels.targets.columns)[rows]]
        if not len(rows):
            return Evaluation(part, 0, {})
        y = self.labels.targets.encode(answers, origin)[rows]
        metrics = self.labels.task.metrics(self.expected_at(arranged, rows), y)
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
            evidence = self.labels.encode(self._as_targets(data, known), data.origin)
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

    def _holds_labels(self, data: Data) -> bool:
        columns = self.labels.targets.columns
        return set(columns) <= set(data.table.columns) and bool(labelled(data.table, columns).any())

    def _items_of(self, data: Data) -> Data:
        return as_pairs(data) if self.level == "link" else data

    def _as_targets(self, data: Data, columns: Sequence[str]) -> pl.DataFrame:
        targets = self.labels.targets.columns
        if len(columns) != len(targets):
            raise InputError(f"name one column for each of the model's targets: {listed(targets)}")
        pairs = zip(targets, columns, strict=True)
        return pl.DataFrame(
            {name: data.table[find_column(data.table, given, data.origin)] for name, given in pairs}
        )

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
