"""From a text file's cells to a table."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from foveal.errors import InputError
from foveal.readers import limits
from foveal.readers.tables.framing import without_framing
from foveal.readers.tables.headers import named
from foveal.readers.tables.table import Table

_SAMPLED_CELLS = 20_000


def table_of_cells(cells: Table, header: Sequence[str], separator: str, *, edges: bool) -> Table:
    """Drop the rows that are no data from trimmed cells, and name the columns."""
    table = data_cells(cells, header, separator)
    table = replace(table, decimal_comma=decimal_comma_of(table.frame, separator))
    return named(table, header, may_be_data=edges)


def data_cells(cells: Table, header: Sequence[str], separator: str, **ends: bool) -> Table:
    """The cells without framing; `ends` are the keywords of `without_framing`."""
    check_field_lengths(cells)
    written = tuple(name or None for name in header)
    return without_framing(replace(cells, header=written, spaced=separator == " "), **ends)


def typed(table: Table) -> Table:
    """A table whose format gave its columns their types, checked and with clean names."""
    stored = [c.ext.storage() if isinstance(c.dtype, pl.BaseExtension) else c for c in table.frame]
    table = replace(table, frame=pl.DataFrame(stored))
    check_field_lengths(table)
    return named(table, table.columns)


def trimmed(frame: pl.DataFrame) -> pl.DataFrame:
    """Text without spaces around it, and gaps in place of empty text."""
    return frame.with_columns(pl.selectors.string().str.strip_chars().replace("", None))


def without_repeated_header(table: Table) -> Table:
    """The table without the header rows that joining several exports leaves inside it."""
    header = table.header
    if header is None or len(header) != table.frame.width or len(header) < 2:
        return table
    repeats = pl.repeat(True, len(table), eager=True)
    for name, column in zip(header, table.frame, strict=True):
        if column.dtype != pl.String or not (repeats := repeats & column.eq_missing(name)).any():
            return table
    return table.filter(~repeats).noting("skipped repeats of the header row", int(repeats.sum()))


def check_field_lengths(table: Table) -> None:
    longest = table.frame.select(pl.selectors.string().str.len_bytes().max())
    for name, length in longest.row(0, named=True).items() if longest.width else ():
        if length and length > limits.FIELD_BYTES:
            raise table.error(
                table.frame[name].str.len_bytes().arg_max() or 0,
                f"a field is over the limit of {limits.FIELD_BYTES:,} bytes; "
                "look for a quote that is never closed",
            )


def no_rows(name: object) -> InputError:
    return InputError(f"{name}: holds no rows; check that the export finished")


def sampling_step(height: int, width: int) -> int:
    """A power of two, so that a sample can be thinned as more rows come, and end up the same."""
    return 1 << (max(1, height * width // _SAMPLED_CELLS).bit_length() - 1)


def decimal_comma_of(frame: pl.DataFrame, separator: str, step: int | None = None) -> bool | None:
    if not frame.height:
        return None
    sample = pl.concat(frame.gather_every(step or sampling_step(*frame.shape)).get_columns())
    # Only columns of numbers bear witness: an id such as `1.0` among words does not.
    numeric = sample.str.contains(r"^[+-]?[.,]?\d[\d.,\s]*([eE][+-]?\d+)?$").cast(pl.Int8)
    words = (1 - numeric).fill_null(0).to_numpy().reshape(frame.width, -1)
    sample = sample.filter(np.repeat(words.mean(axis=1) <= 0.2, words.shape[1]))

    def holds(pattern: str) -> bool:
        return bool(sample.str.contains(rf"^[+-]?({pattern})([eE][+-]?\d+)?$").any())

    def surely_decimal(mark: str, other: str) -> bool:
        # Three digits after a mark may be thousands, unless what stands before rules that out.
        mark, other = re.escape(mark), re.escape(other)
        return holds(
            rf"\d*{mark}(\d{{1,2}}|\d{{4,}})|(0|\d{{4,}}|\d{{1,3}}({other}\d{{3}})+){mark}\d+"
        )

    comma, point = surely_decimal(",", "."), surely_decimal(".", ",")
    if comma or point:
        return None if comma and point else comma
    comma, point = holds(r"\d+,\d+"), holds(r"\d+\.\d+")
    if separator == ";":
        return True if comma and not point else None
    return False if point and not comma else None
