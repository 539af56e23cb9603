"""Ids: their column, their text and their order."""

from collections.abc import Sequence

import polars as pl

from foveal.errors import InputError, listed
from foveal.features.spelling import is_textual
from foveal.graph.graph import numbered_ids
from foveal.readers.names import usual_column
from foveal.readers.options import Options
from foveal.readers.tables.table import Table

SAMPLED_ROWS = 1000


def id_text(table: Table, name: str, *, gaps: bool = False) -> pl.Series:
    """A column of ids as text, the same whichever type a format gave them."""
    column = table.frame[name]
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        raise InputError(f"{table.name}: column {name!r} is {column.dtype}; ids must be text")
    if column.dtype.is_float():
        column = column.fill_nan(None)
        exact = 2**24 if column.dtype == pl.Float32 else 1e15
        if len(rounded := (column.abs() >= exact).arg_true()):
            raise table.error(
                rounded[0],
                f"the id in column {name!r} is stored as a floating-point number, which loses "
                "digits at this length; store the column as text",
            )
        column = column.cast(pl.String).str.strip_suffix(".0")
    elif column.dtype.is_decimal():
        column = column.cast(pl.String).str.replace(r"\.0+$", "")
    elif column.dtype == pl.String:
        shortened = column.head(SAMPLED_ROWS).str.contains(r"^[1-9][.,][0-9]+E\+[1-9][0-9]$")
        if shortened.any():
            row = shortened.arg_true()[0]
            raise table.error(
                row,
                f"the id {column[row]!r} in column {name!r} is a long number that a spreadsheet "
                "has rounded; export the column again as text",
            )
    if column.has_nulls() and not gaps:
        raise table.error(
            column.is_null().arg_true()[0], f"column {name!r} is empty; fill it or remove the row"
        )
    return column.cast(pl.String).alias("id")


def id_column(table: Table, options: Options, usual: Sequence[str]) -> str | None:
    """The column that the options or the format name, or else one with a usual name."""
    named = options.column("id", table.columns, table.name)
    return named or table.roles.get("id") or usual_column(table.columns, usual)


def distinct_ids(table: Table, column: str | None) -> pl.Series:
    if column is None:
        return numbered_ids(len(table))
    ids = id_text(table, column)
    check_distinct(table, ids, ids)
    return ids


def check_distinct(table: Table, keys: pl.Series, ids: pl.Series) -> None:
    if keys.hash().n_unique() == len(keys) or keys.n_unique() == len(keys):
        return
    first = keys.is_duplicated().arg_true()[0]
    rows = [str(table.row(index)) for index in (keys == keys[first]).arg_true()[:5]]
    raise InputError(
        f"{table.name}: the id {listed([ids[first]])} is in rows {', '.join(rows)}; "
        "keep one row an id, or name another column with --id"
    )


def sorted_ids(values: pl.Series) -> pl.Series:
    """The distinct values in an order that owes nothing to the rows': numbers first, by value."""
    frame = values.unique().to_frame("id")
    return frame.sort(pl.col("id").cast(pl.Int128, strict=False), "id", nulls_last=True)["id"]


def mostly_among(values: pl.Series, ids: pl.Series) -> bool:
    return len(values) > 0 and 2 * values.is_in(ids.implode()).sum() > len(values)


def could_hold_ids(column: pl.Series) -> bool:
    return (is_textual(column) or column.dtype.is_integer()) and not column.has_nulls()
