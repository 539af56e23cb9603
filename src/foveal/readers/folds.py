"""Splits that are given, not drawn: split files and masks."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from foveal.errors import InputError, listed, unknown
from foveal.features.column_names import match
from foveal.graph.arrays import Ints
from foveal.graph.data import Data, is_molecular, item_count
from foveal.graph.origin import Split
from foveal.readers.ids import distinct_ids, id_column
from foveal.readers.lookup import positions
from foveal.readers.names import GRAPH_IDS, NODE_IDS
from foveal.readers.opening import ending, existing, read_json
from foveal.readers.options import Options
from foveal.readers.tables.cells import without_repeated_header
from foveal.readers.tables.sources import read_table
from foveal.readers.tables.table import Table

_SPELLINGS = {
    "train": ("train", "training"),
    "val": ("val", "valid", "validation", "dev"),
    "test": ("test", "testing"),
}


def read_split(source: Any, data: Data, fold: str | None = None) -> Split:
    """One fold of a split file or frame, as row numbers of `data`."""
    fold = None if fold is None else str(fold)
    if _is_json(source):
        return _from_json(existing(os.fspath(source)), data, fold)
    return _from_table(source, data, fold)


def fold_names(source: Any, data: Data) -> list[str]:
    """The folds of a split file or frame, in its order."""
    if _is_json(source):
        folds = read_json(existing(os.fspath(source)))
        return [str(number) for number in range(len(folds) if isinstance(folds, list) else 1)]
    table, column = _split_table(source, data)
    return [name for name in table.columns if name != column]


def folds_of_masks(name: str, masks: Sequence[Any], size: int) -> dict[str, Split]:
    """Folds "0", "1", ... from train, validation and test masks, each of shape (folds, size)."""
    arrays = [np.zeros((1, size), bool) if mask is None else np.atleast_2d(mask) for mask in masks]
    count = max(len(array) for array in arrays)
    if any(
        a.shape not in ((1, size), (count, size)) or not np.isin(a, (0, 1)).all() for a in arrays
    ):
        raise InputError(f"{name}: each mask must hold one true or false a node, for each fold")
    parts = [np.broadcast_to(array, (count, size)) for array in arrays]
    return {
        str(fold): _apart(f"{name}, fold {fold}", [np.flatnonzero(part[fold]) for part in parts])
        for fold in range(count)
    }


def _chosen(name: str, folds: Sequence[str], fold: str | None) -> str:
    if not folds:
        raise InputError(f"{name}: holds no fold; add one, with train, val and test")
    if fold is None:
        if len(folds) > 1:
            raise InputError(f"{name}: holds the folds {listed(folds, 10)}; choose one with --fold")
        return folds[0]
    found = match(fold, folds, name) or match(f"fold_{fold}", folds, name)
    if found is None:
        raise unknown("fold", fold, folds, name)
    return found


def _is_json(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and ending(Path(source)) == ".json"


def _split_table(source: Any, data: Data) -> tuple[Table, str]:
    table = without_repeated_header(read_table(source, "split"))
    remembered = Options.of({}, data.origin.options)
    column = id_column(table, remembered, (*NODE_IDS, *GRAPH_IDS))
    if column is None:
        raise InputError(f"{table.name}: a split table needs a column called id")
    return table, column


def _from_table(source: Any, data: Data, fold: str | None) -> Split:
    table, column = _split_table(source, data)
    ids = distinct_ids(table, column)
    if is_molecular(data) and len(repeats := data.ids.filter(data.ids.is_duplicated())):
        raise InputError(
            f"{data.origin.name}: a split file needs distinct ids, and {listed([repeats[0]])} is "
            "repeated; give each row an id of its own, or name another column with --id"
        )
    fold = _chosen(table.name, [name for name in table.columns if name != column], fold)
    if table.frame[fold].dtype.is_nested():
        raise InputError(f"{table.name}: column {fold!r} must hold train, val or test")
    written = table.frame[fold].cast(pl.String).str.strip_chars().replace("", None)
    parts = written.str.to_lowercase()
    allowed = [word for words in _SPELLINGS.values() for word in words]
    if len(wrong := (~parts.is_in(allowed)).arg_true()):
        raise table.error(
            wrong[0],
            f"{listed([written[wrong[0]]])} in column {fold!r} must be train, val, test or empty",
        )
    rows = positions(ids, data.ids[: item_count(data)]).astype(np.int64)
    if len(strays := np.flatnonzero((rows < 0) & parts.is_not_null().to_numpy())):
        raise table.error(
            int(strays[0]),
            f"the ids {listed(ids[strays])} are not in {data.origin.name}; "
            "remove these rows, or use the split that was made for this data",
        )
    masks = (parts.is_in(words).fill_null(False).to_numpy() for words in _SPELLINGS.values())
    return Split(*(np.sort(rows[mask]) for mask in masks))


def _from_json(path: Path, data: Data, fold: str | None) -> Split:
    folds = read_json(path)
    folds = folds if isinstance(folds, list) else [folds]
    fold = _chosen(str(path), [str(number) for number in range(len(folds))], fold)
    name, count = f"{path}, fold {fold}", item_count(data)
    parts = _json_parts(folds[int(fold)])
    if parts is None:
        raise InputError(
            f'{name}: must be {{"test": [...], "model_selection": [{{"train": [...], '
            '"validation": [...]}]}, with 0-based row numbers in the lists'
        )
    for part in parts:
        if wrong := [row for row in part if type(row) is not int or not 0 <= row < count]:
            raise InputError(
                f"{name}: {listed(wrong)} are not row numbers of {data.origin.name}, which run "
                f"from 0 to {count - 1}; use the split that was made for this data"
            )
    return _apart(name, [np.sort(np.array(part, np.int64)) for part in parts])


def _json_parts(fold: Any) -> list[list[Any]] | None:
    match fold:
        case {
            "test": list(test),
            "model_selection": [{"train": list(train), "validation": list(val)}, *_],
        }:
            return [train, val, test]
    return None


def _apart(name: str, parts: Sequence[Ints]) -> Split:
    rows, counts = np.unique(np.concatenate(parts), return_counts=True)
    if (counts > 1).any():
        raise InputError(
            f"{name}: the rows {listed(rows[counts > 1])} are listed more than once; "
            "put each in just one of train, validation and test"
        )
    return Split(*parts)
