"""What the `split` argument means, for one fit and for cross-validation."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from foveal.errors import InputError, unknown
from foveal.estimators.split_rules import (
    Division,
    by_rule,
    groups_in,
    is_rule,
    rows_in_order,
    scaffolds_for,
)
from foveal.features.targets import Targets
from foveal.features.values import find_column
from foveal.graph.arrays import Bools, Ints
from foveal.graph.data import Data, item_count, readable
from foveal.graph.origin import Split
from foveal.graph.splits import group_folds, stratified_folds
from foveal.readers.folds import fold_names, read_split

__all__ = ["Division", "cv_divisions", "divide", "strata_of"]


def divide(
    data: Data, labelled: Bools, strata: Callable[[], Ints], split: Any, fold: str | None, seed: int
) -> Division:
    """`strata()` gives a number for each item; it is called for a random split alone."""
    is_read = _readable(data)
    labelled = labelled & is_read
    if split is None and fold is not None:
        if fold not in data.origin.folds:
            raise unknown("fold", fold, data.origin.folds, data.origin.name)
        division = Division(data.origin.folds[fold], f"fold {fold} of {data.origin.name}")
    elif split is None or is_rule(split):
        if fold is not None:
            raise InputError(f"--fold goes with a split file, not with --split {split}")
        if split is None and data.origin.folds:
            own = next(iter(data.origin.folds))
            warnings.warn(
                f"{data.origin.name} is split at random; for its own split, give fold {own!r}",
                stacklevel=2,
            )
        rows = rows_in_order(data, labelled)
        division = by_rule(data, rows, strata, split, np.random.default_rng(seed))
    elif isinstance(split, tuple | list):
        division = Division(_given(split, item_count(data), len(data)), "as given")
    else:
        division = Division(
            read_split(split, data, fold), f"fold {fold}" if fold else "from a file"
        )
    train, val, test = division.split
    if not labelled[train].any():
        raise InputError(f"{data.origin.name}: the split has no labelled training row")
    parts = Split(train[labelled[train]], val[labelled[val]], test[is_read[test]])
    return replace(division, split=parts)


def cv_divisions(
    data: Data, labelled: Bools, strata: Callable[[], Ints], split: Any, count: int, seed: int
) -> list[Division]:
    """`count` folds. Unless they come from a file or the data, each labelled row tests once."""
    if count < 2:
        raise InputError(f"--cv {count}: give 2 folds or more")
    if isinstance(split, tuple | list):
        raise InputError("--cv draws its own folds, so it cannot go with given rows")
    if split is None and len(data.origin.folds) >= count:
        names = list(data.origin.folds)
    elif split is None or is_rule(split):
        rows = rows_in_order(data, labelled & _readable(data))
        return _drawn_folds(data, rows, strata, split, count, np.random.default_rng(seed))
    elif len(names := fold_names(split, data)) < count:
        raise InputError(f"--cv {count}: the split file has only {len(names)} folds; ask for fewer")
    return [divide(data, labelled, strata, split, name, seed) for name in names[:count]]


def _drawn_folds(
    data: Data,
    rows: Ints,
    strata: Callable[[], Ints],
    rule: str | None,
    count: int,
    rng: np.random.Generator,
) -> list[Division]:
    kind, _, name = (rule or "random").partition(":")
    if kind == "time":
        raise InputError(
            "--cv cannot go with a time split, since most folds would train on the future; "
            "leave out one of them"
        )
    if kind not in ("random", "scaffold", "group"):
        raise InputError(f"--cv sets the parts' sizes itself; leave out --split {rule}")
    # Two folds of two would leave one unit to both train and validate.
    fewest, columns = max(count, 4), (find_column(data.table, name, data.origin),) if name else ()
    groups = groups_in(data, *columns, rows) if columns else scaffolds_for(data, rows, rule, fewest)
    units = len(rows) if groups is None else len(np.unique(groups))
    if units < fewest:
        what = "labelled rows" if groups is None else "groups"
        raise InputError(f"{data.origin.name}: {units} {what} are too few for --cv {count}")
    if groups is None:
        folds, rule = stratified_folds(strata()[rows], count, rng), "random"
    else:
        folds, rule = group_folds(groups, count, rng), rule or "scaffold"
    return [
        Division(Split(*(np.sort(rows[p]) for p in parts)), f"{rule}, fold {n} of {count}", columns)
        for n, parts in enumerate(folds, 1)
    ]


def _readable(data: Data) -> Bools:
    is_read = readable(data)
    if len(data) and not is_read.any():
        raise InputError(
            f"{data.origin.name}: no molecule can be read; name the column of SMILES with --smiles"
        )
    return is_read


def strata_of(targets: Targets, data: Data) -> Ints:
    """Classes; for regression, tenths of the first target; for several labels, one stratum."""
    y = targets.encode(data.table, data.origin)
    if y.ndim == 1:
        return y.astype(np.int64)
    if targets.task == "multilabel" or len(y) < 100:
        return np.zeros(len(y), np.int64)
    return np.searchsorted(np.nanquantile(y[:, 0], np.arange(1, 10) / 10), y[:, 0])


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
