"""The rules that `split` may name: random, shares, scaffold, `time:COL` and `group:COL`."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from foveal.chemistry.scaffolds import scaffold_numbers
from foveal.errors import InputError, listed
from foveal.estimators.encoding import item_order
from foveal.estimators.timeline import Timeline
from foveal.features.values import find_column
from foveal.graph.arrays import Bools, Ints
from foveal.graph.data import Data, graph_of, is_molecular
from foveal.graph.origin import Split
from foveal.graph.splits import Shares, balanced_split, group_split, stratified_split, time_split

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


def is_rule(split: object) -> bool:
    return isinstance(split, str) and (
        split in ("random", "scaffold")
        or split.startswith(("time:", "group:"))
        or bool(_FRACTIONS.fullmatch(split))
    )


def rows_in_order(data: Data, labelled: Bools) -> Ints:
    order = item_order(data)
    return order[labelled[order]]


def by_rule(
    data: Data, rows: Ints, strata: Callable[[], Ints], rule: str | None, rng: np.random.Generator
) -> Division:
    kind, _, name = (rule or "").partition(":")
    columns: tuple[str, ...] = ()
    timeline = None
    if (scaffolds := scaffolds_for(data, rows, rule, len(DEFAULT_SHARES))) is not None:
        parts, rule = balanced_split(scaffolds, DEFAULT_SHARES, rng), "scaffold"
    elif kind == "time":
        columns = _time_columns(data, name)
        timeline = Timeline.of(data, *columns)
        _need_values(data, columns[0], rows[np.isnan(timeline.items[rows])])
        parts = time_split(timeline.items[rows], DEFAULT_SHARES)
    elif kind == "group":
        columns = (find_column(data.table, name, data.origin), name)
        parts = group_split(groups_in(data, columns[0], rows), DEFAULT_SHARES, rng)
    else:
        shares = DEFAULT_SHARES if rule is None or rule == "random" else _shares(rule)
        parts = stratified_split(strata()[rows], shares, rng)
        rule = "random " + "/".join(f"{share:g}" for share in shares)
    if columns and not len(parts.test):
        raise InputError(
            f"{data.origin.name}: column {columns[0]!r} has too few values to split by"
        )
    return Division(Split(*(np.sort(rows[part]) for part in parts)), str(rule), columns, timeline)


def scaffolds_for(data: Data, rows: Ints, rule: str | None, fewest: int) -> Ints | None:
    """The rows' scaffolds, numbered from 0, where the rule or the default is to split by them."""
    name = data.origin.name
    if rule not in (None, "scaffold"):
        return None
    if not is_molecular(data):
        if rule is None:
            return None
        raise InputError(f"{name}: --split scaffold is for molecules; use random or group:COL")
    distinct, scaffolds = np.unique(scaffold_numbers(data)[rows], return_inverse=True)
    if len(distinct) >= fewest:
        return scaffolds
    fault = f"{name}: the labelled molecules have too few scaffolds to split by ({len(distinct)})"
    if rule is not None:
        raise InputError(f"{fault}; use --split random")
    warnings.warn(f"{fault}, so they are split at random", stacklevel=2)
    return None


def groups_in(data: Data, column: str, rows: Ints) -> Ints:
    """The rows' groups, numbered from 0."""
    groups = data.table[column][rows].cast(pl.String)
    _need_values(data, column, rows[groups.is_null().to_numpy()])
    return groups.rank("dense").to_numpy().astype(np.int64) - 1


def _time_columns(data: Data, name: str) -> tuple[str, str]:
    """That of the items, and that of the edges."""
    edge_column = name
    if "," in name and name not in data.table.columns:
        name, edge_column = name.rsplit(",", 1)
        edge_column = find_column(graph_of(data).edge_table, edge_column, data.origin)
    return find_column(data.table, name, data.origin), edge_column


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
