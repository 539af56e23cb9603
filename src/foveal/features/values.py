"""Finding a column, and reading it as numbers or times with a clear error where that fails."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from foveal.errors import InputError, listed, unknown
from foveal.features.column_names import match
from foveal.features.dates import is_dated, read_dates
from foveal.features.numbers import read_numbers
from foveal.features.spelling import Readings, first_known, has_plain_values, is_list
from foveal.graph.arrays import Bools, Floats, Ints
from foveal.graph.origin import Origin

T = TypeVar("T")


class UnreadValuesWarning(UserWarning):
    """Some values could not be read and count as gaps, or were read by a guess."""


def find_column(table: pl.DataFrame, name: str, origin: Origin) -> str:
    """The table's own spelling of a column's name."""
    found = name if name in table else match(name, table.columns, origin.name)
    if found is None:
        raise unknown("column", name, table.columns, origin.name)
    return found


def column_of(table: pl.DataFrame, name: str, origin: Origin) -> pl.Series:
    return table[find_column(table, name, origin)]


def data_row(row: int) -> str:
    return f"data row {row + 1}"


@dataclass(frozen=True)
class Source:
    """Where a column is from, for messages, and how that file writes numbers."""

    origin: Origin
    place: Callable[[int], str] = data_row
    decided: dict[tuple[str, str], Any] = field(default_factory=dict)

    def among(self, rows: Ints) -> Self:
        """For some of the rows. It shares what has been decided."""
        return replace(self, place=lambda row: self.place(int(rows[row])))

    def once(self, series: pl.Series, matter: str, decide: Callable[[], T]) -> T:
        """What the column's first rows decide holds for any that are read later."""
        if (series.name, matter) not in self.decided:
            self.decided[series.name, matter] = decide()
        return self.decided[series.name, matter]

    def warn(self, series: pl.Series, matter: str, message: str) -> None:
        self.once(series, matter, lambda: warnings.warn(message, UnreadValuesWarning, stacklevel=2))

    def describe(self, series: pl.Series, faulty: Bools) -> str:
        """The file, column, place and value of the first faulty row, and how many follow."""
        rows = np.flatnonzero(faulty)
        more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
        row = int(rows[0])
        value = series.slice(row, 1).to_list()
        found = f"{listed(value)} ({self.place(row)}{more})"
        return f"{self.origin.name}: column {series.name!r} has {found}"

    def require_plain(self, series: pl.Series, expected: str) -> None:
        if not has_plain_values(series):
            raise InputError(
                f"{self.origin.name}: column {series.name!r} holds {series.dtype} values; "
                f"give {expected} in each row"
            )


@dataclass(frozen=True)
class Notation:
    """Numbers or dates: how to read them, and what to say of those that cannot be read."""

    noun: str
    read: Callable[[pl.Series], Readings]
    if_ambiguous: str

    def hint(self, origin: Origin) -> bool | None:
        """A file's decimal mark says nothing sure about the order of its days and months."""
        if self is NUMBERS:
            return origin.decimal_comma
        return {"dmy": True, "mdy": False}.get(origin.options.get("date_order", ""))

    def settle(
        self, series: pl.Series, source: Source, fallback: bool | None
    ) -> tuple[Readings, Floats]:
        """The values as the column shows them, else as its file does, else by `fallback`."""
        source.require_plain(series, self.noun)
        readings = self.read(series)
        shown = source.once(series, "notation", lambda: readings.is_european)
        european = first_known(shown, self.hint(source.origin), fallback)
        values = readings.settled(european)
        if european is None and self is NUMBERS and (guessed := values < readings.european).any():
            source.warn(
                series,
                "guess",
                f"{source.describe(series, guessed)}, whose point is taken for the decimal mark; "
                "if it marks thousands, pass --decimal comma.",
            )
        return readings, values

    def fault(self, series: pl.Series, readings: Readings, unread: Bools, source: Source) -> str:
        ambiguous = unread & readings.readable
        if ambiguous.any():
            return f"{source.describe(series, ambiguous)}, {self.if_ambiguous}"
        fix = "correct it or leave it empty"
        return f"{source.describe(series, unread)}, which is not {self.noun}; {fix}"

    def read_all(self, series: pl.Series, origin: Origin, fallback: bool | None = None) -> Floats:
        source = Source(origin)
        readings, values = self.settle(series, source, fallback)
        unread = readings.present & ~np.isfinite(values)
        if unread.any():
            readable = np.isinf(values)
            if readable.any():
                raise InputError(f"{source.describe(series, readable)}; give a finite number")
            raise InputError(self.fault(series, readings, unread, source))
        return values


NUMBERS = Notation(
    "a number",
    read_numbers,
    "whose comma may mark thousands or decimals; "
    "pass --decimal point for thousands, or --decimal comma for decimals",
)
DATES = Notation(
    "a date",
    read_dates,
    "which may have the day or the month first; pass --date-order dmy or --date-order mdy",
)


def as_numbers(series: pl.Series, origin: Origin) -> Floats:
    """Finite float64 numbers, with NaN for gaps."""
    return NUMBERS.read_all(series, origin)


def as_times(series: pl.Series, origin: Origin) -> Floats:
    """Dates as seconds since 1970, or plain numbers as they are, with NaN for gaps."""
    Source(origin).require_plain(series, "a date or a number")
    if is_dated(series):
        return DATES.read_all(series, origin)
    numbers = read_numbers(series)
    mostly_numbers = 2 * numbers.readable.sum() >= numbers.present.sum()
    return (NUMBERS if mostly_numbers else DATES).read_all(series, origin)


def require_plain_items(series: pl.Series, source: Source) -> None:
    """Refuses records, and lists of anything but numbers, dates and text."""
    items = series.head(0).explode() if is_list(series) else series
    source.require_plain(items, "a flat list")
