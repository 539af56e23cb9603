"""Edge lists parted by whitespace, with `#` or `%` comments, as SNAP and NetworkX write them."""

import ast
import io
import re
from dataclasses import replace
from itertools import islice

import polars as pl

from foveal.readers import limits
from foveal.readers.opening import parsing
from foveal.readers.tables.cells import no_rows, table_of_cells, trimmed
from foveal.readers.tables.records import frame_of_records
from foveal.readers.tables.table import Table

_SURELY_SPACED = re.compile(rb"\s*(\d+[ \t]+\d+([ \t]+[-+.,\deE]+)*|\S+ \S+ \{.*\})\s*")
_WITH_DICT = r"^(\S+\s+\S+)\s+(\{.*\})$"


def is_edge_list(text: bytes, separator: str | None, ending: str) -> bool:
    """Whether a text file is parted by whitespace, given the table separator that fits it best."""
    lines = (line for line in io.BytesIO(text) if line.strip()[:1] not in b"#%")
    sample = list(islice(lines, 100))
    if all(_SURELY_SPACED.fullmatch(line) for line in sample):
        return True
    if separator == "\t":
        cells = [cell for line in sample for cell in line.rstrip(b"\n").split(b"\t")]
        plain = all(re.fullmatch(rb'[^\s"]+', cell) for cell in cells)
        return plain and ending not in (".csv", ".tsv")
    return separator is None


def read_edge_list(name: str, text: bytes) -> Table:
    """The first line comes back as the header, for the search for endpoints to judge."""
    table = data_lines(name, text)
    if not len(table):
        raise no_rows(name)
    lines = table.frame["line"]
    dicts = lines.str.extract(_WITH_DICT, 2) if b"{" in text else None
    if dicts is not None and not dicts.has_nulls():
        return _with_attributes(table, lines.str.extract_all(r"\S+"), dicts)
    return table_of_cells(*spaced_cells(table), " ", edges=True)


def data_lines(name: str, text: bytes, first: int = 1) -> Table:
    """One column, `line`, without comments and blank lines."""
    lines = pl.read_lines(text).to_series().str.replace(r"\s[#%]\s.*", "").str.strip_chars()
    table = Table(name, lines.to_frame("line"), range(first, first + len(lines)))
    comments = lines.str.contains("^[#%]")
    table = table.filter(~comments & (lines != ""))
    if comments.any():
        return table.noting("skipped comment lines that start with # or %", int(comments.sum()))
    return table


def spaced_cells(table: Table) -> tuple[Table, tuple[str, ...]]:
    """The fields of the lines below the first, and those of the first."""
    lines = table.frame["line"]
    fields = lines.str.extract_all(r'"[^"]*"|\S+')
    widths = fields.list.len()
    limits.check(table.name, "columns", widths[0], limits.COLUMNS)
    if len(uneven := (widths != widths[0]).arg_true()):
        raise table.error(
            uneven[0],
            f"{widths[uneven[0]]} fields, but row {table.row(0)} has {widths[0]}; start comments "
            "with #, and part the fields by commas if ids hold spaces",
        )
    frame = pl.DataFrame(
        {str(n): fields.list.get(n).str.strip_chars('"') for n in range(widths[0])}
    )
    rows = None if table.rows is None else table.rows[1:]
    return replace(table, frame=trimmed(frame[1:]), rows=rows), frame.row(0)


def _with_attributes(table: Table, fields: pl.Series, dicts: pl.Series) -> Table:
    """Lines such as `a b {'weight': 2}`."""
    with parsing(table.name, "an edge list with attributes"):
        records = [dict(ast.literal_eval(written)) for written in dicts]
    ends = {"~source": fields.list.get(0), "~target": fields.list.get(1)}
    frame = pl.DataFrame(ends | frame_of_records(table.name, records).to_dict())
    return replace(table, frame=frame)
