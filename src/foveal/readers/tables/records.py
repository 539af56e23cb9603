"""Columns from Python dictionaries, whose values may be of any type."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import Any

import numpy as np
import polars as pl

from foveal.readers import limits
from foveal.readers.opening import parsing


def frame_of_records(name: str, records: Sequence[Mapping[Any, Any]]) -> pl.DataFrame:
    """A row a record. A nested dictionary's keys become columns such as `address.city`."""
    columns: dict[str, dict[int, Any]] = {}
    for number, record in enumerate(records):
        for key, value in _flattened(name, record, "", 1):
            columns.setdefault(key, {})[number] = value
        limits.check(name, "columns", len(columns), limits.COLUMNS)
    numbers = range(len(records))
    with parsing(name, "a table"):
        return pl.DataFrame(
            {key: series_of([cells.get(n) for n in numbers]) for key, cells in columns.items()}
        )


def series_of(values: Sequence[Any]) -> pl.Series:
    """The values under the one type that holds them all exactly; failing that, as text."""
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return pl.Series(values, dtype=pl.String)
    if kinds <= {int, float}:
        bound = 2**63 if kinds == {int} else 2**53
        if all(abs(value) < bound for value in values if type(value) is int):
            return pl.Series(values, dtype=pl.Int64 if kinds == {int} else pl.Float64)
    elif kinds in ({str}, {bool}, {date}, {datetime}):
        return pl.Series(values)
    elif kinds == {list}:
        items = series_of([_scalar(item) for value in values for item in value or ()])
        remaining = iter(items.to_list())
        lists = [value and [next(remaining) for _ in value] for value in values]
        return pl.Series(lists, dtype=pl.List(items.dtype))
    return pl.Series([None if v is None else str(_scalar(v)) for v in values], dtype=pl.String)


def _scalar(value: Any) -> Any:
    return json.dumps(value, default=str) if isinstance(value, list | dict) else value


def _flattened(
    name: str, record: Mapping[Any, Any], prefix: str, depth: int
) -> Iterator[tuple[str, Any]]:
    limits.check(name, "levels of nesting", depth, limits.NESTING)
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from _flattened(name, value, f"{prefix}{key}.", depth + 1)
        else:
            yield f"{prefix}{key}", _plain(name, value, depth)


def _plain(name: str, value: Any, depth: int) -> Any:
    if isinstance(value, np.generic) or hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | set):
        limits.check(name, "levels of nesting", depth + 1, limits.NESTING)
        return [_plain(name, item, depth + 1) for item in value]
    return value
