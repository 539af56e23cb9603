"""Labels handed over as `y`, in place of a column."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from foveal.errors import InputError
from foveal.graph.data import Data, item_count


def label_table(y: Any, data: Data, taken: Sequence[str] = ()) -> pl.DataFrame:
    """A column for each target, named apart from `taken`. None and NaN mean unlabelled."""
    try:
        values = np.array(y, dtype=object) if isinstance(y, list | tuple) else np.asarray(y)
    except (TypeError, ValueError) as error:
        raise InputError(f"y cannot be read as an array of labels: {error}") from error
    items = item_count(data)
    if values.ndim not in (1, 2) or len(values) not in (items, len(data)):
        raise InputError(f"y must have a row for each of the {items} items, not {values.shape}")
    columns = values.reshape(len(values), -1).T
    stem = "y"
    while any(name.casefold().startswith(stem) for name in taken):
        stem += "_given"
    names = [stem] if len(columns) == 1 else [f"{stem}_{n}" for n in range(len(columns))]
    table = pl.DataFrame([_series(name, c) for name, c in zip(names, columns, strict=True)])
    return pl.concat([table, table.clear(len(data) - len(table))])


def _series(name: str, values: np.ndarray) -> pl.Series:
    if values.dtype != object:
        return pl.Series(name, values, nan_to_null=True)
    plain = [value.item() if isinstance(value, np.generic) else value for value in values]
    return pl.Series(name, [None if _is_gap(value) else value for value in plain], strict=False)


def _is_gap(value: Any) -> bool:
    # NaN differs from itself, and pandas' own mark compares as neither true nor false.
    return (value == value) is not True
