"""What the `split` argument means."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from foveal.errors import InputError, listed, unknown
from foveal.estimators.encoding import item_order
from foveal.features.targets import Targets
from foveal.features.values import as_times, find_column
from foveal.graph.arrays import Bools, Floats, Ints
from foveal.graph.data import Data, graph_of
from foveal.graph.graph import Graph, take_rows
from foveal.graph.graph_set import GraphSet
from foveal.graph.origin import Split
from foveal.graph.pair_set import PairSet
from foveal.graph.splits import Shares, group_split, stratified_split, time_split
from foveal.readers.folds import read_split

DEFAULT_SHARES = (80.0, 10.0, 10.0)
_FRACTIONS = re.compile(r"[\d.]+(/[\d.]+)+")


@dataclass(frozen=True)
class Division:
    split: Split
    description: str
    column: str | None = None
    """The column that decided it, which is then no feature."""
    times: Floats | None = None

    def as_of(self, data: Data, rows: Ints) -> tuple[Data, Bools]:
        """The data without the edges that came after `rows`, and which items were there by then."""
        if self.times is None or not len(rows):
            return data, np.ones(len(data), bool)
        moment = self.times[rows].max()
        present = ~(self.times > moment)
        if isinstance(data, GraphSet):
            return data, present
        graph = graph_of(data)
        nodes = ~(self._times_in(graph.table, data, len(graph)) > moment)
        sources, targets = graph.links.rows, graph.links.indices
        later = self._times_in(graph.edge_table, data, graph.num_edges) > moment
        kept = np.flatnonzero(nodes[sources] & nodes[targets] & ~later)
        then: Graph = graph.with_edges(
            sources[kept], targets[kept], take_rows(graph.edge_table, kept)
        )
        return replace(data, graph=then) if isinstance(data, PairSet) else then, present

    def _times_in(self, table: pl.DataFrame, data: Data, rows: int) -> Floats:
        for name in table.columns:
            if name.casefold() == str(self.column).casefold():
                return as_times(table[name], data.origin)
        return np.full(rows, np.nan)


def divide(
    data: Data, labelled: Bools, strata: Callable[[], Ints], split: Any, fold: str | None, seed: int
) -> Division:
    """`strata()` gives a number for each item; it is called for a random split alone."""
    if split is None and fold is not None:
        if fold not in data.origin.folds:
            raise unknown("fold", fold, data.origin.folds, data.origin.name)
        division = Division(data.origin.folds[fold], f"fold {fold} of {data.origin.name}")
    elif split is None or (isinstance(split, str) and _is_rule(split)):
        if fold is not None:
            raise InputError(f"--fold goes with a split file, not with --split {split}")
        division = _by_rule(data, labelled, strata, split or "random", np.random.default_rng(seed))
    elif isinstance(split, tuple | list):
        division = Division(_given(split, len(data)), "as given")
    else:
        division = Division(
            read_split(split, data, fold), f"fold {fold}" if fold else "from a file"
        )
    train, val, test = division.split
    if not labelled[train].any():
        raise InputError(f"{data.origin.name}: the split has no labelled training row")
    return replace(division, split=Split(train[labelled[train]], val[labelled[val]], test))


def strata_of(targets: Targets, data: Data) -> Ints:
    """Classes; for regression, tenths of the first target; for several labels, one stratum."""
    y = targets.encode(data.table, data.origin)
    if y.ndim == 1:
        return y.astype(np.int64)
    if targets.task == "multilabel" or len(y) < 100:
        return np.zeros(len(y), np.int64)
    return np.searchsorted(np.nanquantile(y[:, 0], np.arange(1, 10) / 10), y[:, 0])


def _is_rule(split: str) -> bool:
    return (
        split == "random"
        or split.startswith(("time:", "group:"))
        or bool(_FRACTIONS.fullmatch(split))
    )


def _by_rule(
    data: Data, labelled: Bools, strata: Callable[[], Ints], rule: str, rng: np.random.Generator
) -> Division:
    order = item_order(data)
    rows = order[labelled[order]]
    kind, _, name = rule.partition(":")
    column, times = None, None
    if kind in ("time", "group"):
        column = find_column(data.table, name, data.origin)
    if column is None:
        shares = DEFAULT_SHARES if rule == "random" else _shares(rule)
        parts = stratified_split(strata()[rows], shares, rng)
        rule = "random " + "/".join(f"{share:g}" for share in shares)
    elif kind == "time":
        times = as_times(data.table[column], data.origin)
        _need_values(data, column, rows[np.isnan(times[rows])])
        parts = time_split(times[rows], DEFAULT_SHARES)
    else:
        groups = data.table[column][rows].cast(pl.String)
        _need_values(data, column, rows[groups.is_null().to_numpy()])
        parts = group_split(
            groups.rank("dense").to_numpy().astype(np.int64) - 1, DEFAULT_SHARES, rng
        )
    if column is not None and not len(parts.test):
        raise InputError(f"{data.origin.name}: column {column!r} has too few values to split by")
    return Division(Split(*(np.sort(rows[part]) for part in parts)), rule, column, times)


def _need_values(data: Data, column: str, lacking: Ints) -> None:
    if len(lacking):
        raise InputError(
            f"{data.origin.name}: column {column!r} is empty for the labelled items "
            f"{listed(data.ids[lacking])}; fill it in, or split another way"
        )


def _shares(text: str) -> Shares:
    try:
        train, val, test = map(float, text.split("/"))
    except ValueError:
        train = val = test = 0.0
    if not (train and np.isclose(train + val + test, [1, 100]).any()):
        raise InputError(f"--split {text}: give three shares that add up to 100, such as 50/20/30")
    return train, val, test


def _given(parts: Any, size: int) -> Split:
    wanted = "split must be three disjoint masks or lists of row numbers: train, val and test"
    try:
        split = Split(*(_rows(np.asarray(part), size) for part in parts))
    except (IndexError, TypeError, ValueError) as error:
        raise InputError(wanted) from error
    if np.bincount(np.concatenate(split), minlength=1).max() > 1:
        raise InputError(wanted)
    return split


def _rows(part: np.ndarray, size: int) -> Ints:
    return np.sort(np.arange(size)[part if part.size else []])
