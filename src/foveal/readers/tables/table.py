"""A table as it was read, with what a message needs to point into it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import polars as pl

from foveal.errors import InputError
from foveal.features.column_names import column_key
from foveal.graph.arrays import Ints


@dataclass(frozen=True)
class Note:
    """What reading did. A count is kept apart from the words, so that pieces' counts add up."""

    words: str
    count: int | None = None
    aside: str = ""

    def __str__(self) -> str:
        count = "" if self.count is None else f": {self.count}"
        aside = f" ({self.aside})" if self.aside else ""
        return f"{self.words}{count}{aside}."


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pl.DataFrame
    rows: Ints | range | None = None
    """Each row's number in the file, from 1. Without them, rows count from 0 as in a frame."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The columns that the format itself marks as `id`, `source`, `smiles` and so on."""
    header: tuple[str | None, ...] | None = None
    """The header as written, where it may turn out to be the first row of data."""
    spaced: bool = False
    """Parted by whitespace, a form that seldom has a header."""
    decimal_comma: bool | None = None
    notes: tuple[Note, ...] = ()

    def __post_init__(self) -> None:
        # Polars would take such a name for a pattern that selects other columns.
        for name in self.columns:
            if name == "*" or (name.startswith("^") and name.endswith("$")):
                raise InputError(f"{self.name}: a column cannot be called {name!r}; rename it")

    def __len__(self) -> int:
        return self.frame.height

    @property
    def columns(self) -> list[str]:
        return self.frame.columns

    @property
    def row_numbers(self) -> Ints:
        rows = range(len(self)) if self.rows is None else self.rows
        return np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows

    def row(self, index: int) -> int:
        return index if self.rows is None else int(self.rows[index])

    def error(self, index: int, problem: str) -> InputError:
        return InputError(f"{self.name}, row {self.row(index)}: {problem}")

    def noting(self, words: str, count: int | None = None, aside: str = "") -> Self:
        return replace(self, notes=(*self.notes, Note(f"{self.name}: {words}", count, aside)))

    def filter(self, keep: pl.Series) -> Self:
        if keep.all():
            return self
        return replace(self, frame=self.frame.filter(keep), rows=self.row_numbers[keep.to_numpy()])

    def without(self, *columns: str | None) -> pl.DataFrame:
        return pl.DataFrame([column for column in self.frame if column.name not in columns])


def stacked(frames: Sequence[pl.DataFrame], heights: Sequence[int]) -> pl.DataFrame:
    """Frames one above another, with columns matched by name and gaps where one lacks a column."""
    if len(frames) == 1:
        return frames[0]
    columns: dict[str, dict[int, pl.Series]] = {}
    for number, frame in enumerate(frames):
        for name, column in zip(names_among(frame, columns), frame, strict=True):
            columns.setdefault(name, {})[number] = column
    return pl.DataFrame({name: joined(parts, heights) for name, parts in columns.items()})


def names_among(frame: pl.DataFrame, known: Iterable[str]) -> list[str]:
    """The frame's columns' names, spelled as in earlier frames."""
    names = dict.fromkeys(known)
    earlier = {column_key(name): name for name in names if name not in frame.columns}
    return [n if n in names else earlier.pop(column_key(n), n) for n in frame.columns]


def joined(parts: Mapping[int, pl.Series], heights: Sequence[int]) -> pl.Series:
    """One column from the frames that have it, given by their numbers."""
    pieces = [
        parts[number].alias("values").to_frame()
        if number in parts
        else pl.DataFrame({"values": pl.repeat(None, height, eager=True)})
        for number, height in enumerate(heights)
    ]
    try:
        return pl.concat(pieces, how="vertical_relaxed").to_series()
    except pl.exceptions.PolarsError as error:
        name = next(iter(parts.values())).name
        kinds = " and ".join(sorted({str(part.dtype) for part in parts.values()}))
        raise InputError(f"column {name!r} is {kinds} in different tables; rename one") from error


def shared_decimal_comma(tables: Iterable[Table]) -> bool | None:
    shown = {table.decimal_comma for table in tables} - {None}
    return shown.pop() if len(shown) == 1 else None


def categories(name: str, values: Iterable[Any]) -> pl.Series:
    """A column whose values name classes, though they may look like numbers."""
    return pl.Series(name, values).cast(pl.String).cast(pl.Categorical)
