"""What the `split` argument means."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from foveal.errors import InputError, listed, unknown
from foveal.estimators.encoding import item_order
from foveal.estimators.timeline import Timeline
from foveal.features.targets import Targets
from foveal.features.values import find_column
from foveal.graph.arrays import Bools, Ints
from foveal.graph.data import Data, graph_of, readable
from foveal.graph.origin import Split
from foveal.graph.splits import Shares, group_split, stratified_split, time_split
from foveal.readers.folds import read_split

DEFAULT_SHARES = (80.0, 10.0, 10.0)
_FRACTIONS = re.compile(r"[\d.]+(/[\d.]+)+")


@dataclass(frozen=True)
class Division:
    split: Split
    description: str
    columns: tuple[str, ...] = ()
    """The columns that decided it, which are then no features."""
    timeline: Timeline | None = None

    def data_by(self, data: Data, rows: Ints) -> Data:
        return data if self.timeline is None else self.timeline.data_by(data, rows)


def divide(
    data: Data, labelled: Bools, strata: Callable[[], Ints], split: Any, fold: str | None, seed: int
) -> Division:
    """`strata()` gives a number for each item; it is called for a random split alone."""
    is_read = readable(data)
    labelled = labelled & is_read
    if split is None and fold is not None:
        if fold not in data.origin.folds:
            raise unknown("fold", fold, data.origin.folds, data.origin.name)
        division = Division(data.origin.folds[fold], f"fold {fold} of {data.origin.name}")
    elif split is None or (isinstance(split, str) and _is_rule(split)):
        if fold is not None:
            raise InputError(f"--fold goes with a split file, not with --split {split}")
        if split is None and data.origin.folds:
            own = next(iter(data.origin.folds))
            warnings.warn(
                f"{data.origin.name} is split at random; for its own split, give fold {own!r}",
                stacklevel=2,
            )
        division = _by_rule(data, labelled, strata, split or "random", np.random.default_rng(seed))
    elif isinstance(split, tuple | list):
        division = Division(_given(split, data.origin.items or len(data), len(data)), "as given")
    else:
        division = Division(
            read_split(split, data, fold), f"fold {fold}" if fold else "from a file"
        )
    train, val, test = division.split
    if not labelled[train].any():
        raise InputError(f"{data.origin.name}: the split has no labelled training row")
    parts = Split(train[labelled[train]], val[labelled[val]], test[is_read[test]])
    return replace(division, split=parts)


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
    column, timeline, edge_column = None, None, name
    if kind == "time" and "," in name and name not in data.table.columns:
        name, edge_column = name.rsplit(",", 1)
        edge_column = find_column(graph_of(data).edge_table, edge_column, data.origin)
    if kind in ("time", "group"):
        column = find_column(data.table, name, data.origin)
    if column is None:
        shares = DEFAULT_SHARES if rule == "random" else _shares(rule)
        parts = stratified_split(strata()[rows], shares, rng)
        rule = "random " + "/".join(f"{share:g}" for share in shares)
    elif kind == "time":
        timeline = Timeline.of(data, column, edge_column)
        _need_values(data, column, rows[np.isnan(timeline.items[rows])])
        parts = time_split(timeline.items[rows], DEFAULT_SHARES)
    else:
        groups = data.table[column][rows].cast(pl.String)
        _need_values(data, column, rows[groups.is_null().to_numpy()])
        parts = group_split(
            groups.rank("dense").to_numpy().astype(np.int64) - 1, DEFAULT_SHARES, rng
        )
    if column is not None and not len(parts.test):
        raise InputError(f"{data.origin.name}: column {column!r} has too few values to split by")
    columns = (column, edge_column) if column else ()
    return Division(Split(*(np.sort(rows[part]) for part in parts)), rule, columns, timeline)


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


def _given(parts: Any, items: int, rows: int) -> Split:
    """A mask may leave out the context nodes that follow the items."""
    wanted = "split must be three disjoint masks or lists of row numbers: train, val and test"
    try:
        split = Split(
            *(_rows(np.asarray(part), rows if len(part) == rows else items) for part in parts)
        )
    except (IndexError, TypeError, ValueError) as error:
        raise InputError(wanted) from error
    if np.bincount(np.concatenate(split), minlength=1).max() > 1:
        raise InputError(wanted)
    return split


def _rows(part: np.ndarray, size: int) -> Ints:
    return np.sort(np.arange(size)[part if part.size else []])
