"""Excel workbooks."""

from dataclasses import replace
from pathlib import Path

import fastexcel
import polars as pl

from foveal.features.column_names import column_key
from foveal.readers.names import NODE_IDS, usual_column, usual_endpoints
from foveal.readers.opening import check_archive, parsing
from foveal.readers.tables.cells import no_rows, trimmed
from foveal.readers.tables.framing import without_framing
from foveal.readers.tables.headers import header_position, named
from foveal.readers.tables.table import Table


def read_excel(path: Path, role: str) -> Table:
    """The sheet named after its role (`nodes`, `edges`), or else the first that looks the part."""
    with parsing(path, "an Excel workbook"):
        check_archive(path)
        book = fastexcel.read_excel(path)
        tops = {name: rows for name in book.sheet_names if (rows := _first_rows(book, name))}
        if not tops:
            raise no_rows(path)
        sheet = max(tops, key=lambda name: (column_key(name) == role, _has_keys(tops[name], role)))
        rows = tops[sheet]
        position = header_position(rows)
        # Every row is sampled, or a late text cell in a column of numbers would be lost.
        frame = book.load_sheet(
            sheet, header_row=None, skip_rows=position + 1, schema_sample_rows=None
        ).to_polars()
        frame = pl.DataFrame([_whole_where_possible(column) for column in trimmed(frame)])
        table = Table(str(path), frame, range(position + 2, position + 2 + frame.height))
        table = without_framing(table)
        table = replace(table, header=tuple(rows[position]))
        table = named(table, rows[position], may_be_data=role in ("edges", "pairs"))
    if len(tops) == 1:
        return table
    fix = "" if column_key(sheet) == role else f"; to read another, call it {role}"
    return table.noting(f"read the sheet {sheet!r}, one of {len(tops)}{fix}")


def _first_rows(book: fastexcel.ExcelReader, name: str) -> list[list[str]]:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, n_rows=100, dtypes="string")
    if sheet.visible != "visible":
        return []
    return [[(cell or "").strip() for cell in row] for row in sheet.to_polars().rows()]


def _has_keys(rows: list[list[str]], role: str) -> bool:
    header = rows[header_position(rows)]
    if usual_endpoints(header):
        return role in ("edges", "pairs")
    return role not in ("edges", "pairs") and usual_column(header, NODE_IDS) is not None


def _whole_where_possible(column: pl.Series) -> pl.Series:
    """Excel stores every number as a float, and keeps 15 digits of it."""
    if column.dtype.is_float() and ((column == column.round()) & (column.abs() < 1e15)).all():
        return column.cast(pl.Int64)
    return column
