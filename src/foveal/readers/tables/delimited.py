"""CSV and its kin: fields parted by a comma, semicolon, tab or bar."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from foveal.errors import InputError
from foveal.readers import limits
from foveal.readers.tables.cells import no_rows, table_of_cells, trimmed
from foveal.readers.tables.edge_list import is_edge_list, read_edge_list
from foveal.readers.tables.framing import is_framing
from foveal.readers.tables.headers import header_position, is_comment
from foveal.readers.tables.table import Table

_SEPARATORS = "\t;,|"
_SAMPLED_ROWS = 100
_EXCEL_HINT = re.compile(rb'"?sep=([\t;,|])"?[\t;,|]*\n', re.IGNORECASE)


class Layout(NamedTuple):
    separator: str
    header: list[str]
    lines: int
    rows: int
    """How many lines, and how many rows, there are down to the header's end."""
    titles: int


class Place(NamedTuple):
    """How many of a file's lines, and how many of its rows, lie above a piece of it."""

    lines: int = 0
    rows: int = 0


_TOP = Place()


def read_delimited(name: str, text: bytes, ending: str, *, edges: bool) -> Table:
    """Read a text table. One that may hold `edges` may also be parted by spaces."""
    layout = sniff(name, text, ending, edges=edges)
    if layout is None:
        return read_edge_list(name, text)
    cells = delimited_cells(name, text, layout)
    return table_of_cells(cells, layout.header, layout.separator, edges=edges)


def sniff(name: str, text: bytes, ending: str, *, edges: bool) -> Layout | None:
    """None for an edge list that is parted by spaces."""
    if not text or text.isspace():
        raise no_rows(name)
    if text.startswith(b"%%MatrixMarket"):
        raise InputError(
            f"{name}: is a Matrix Market file; end its name in .mtx and give it as DATA"
        )
    hint = _EXCEL_HINT.match(text)
    separator = hint[1].decode() if hint else _separator(name, text)
    if edges and is_edge_list(text, separator, ending):
        return None
    return _layout(name, text, separator or ",")


def delimited_cells(name: str, text: bytes, layout: Layout, above: Place = _TOP) -> Table:
    """Everything below the header, as trimmed text."""
    cells = _cells(name, text, layout, above)
    if layout.titles:
        return cells.noting(
            f"skipped {layout.titles} title or comment rows above row {layout.rows}"
        )
    return cells


def layout_of(name: str, head: bytes) -> Layout:
    """From a table's first lines."""
    if not head.strip():
        raise no_rows(name)
    hint = _EXCEL_HINT.match(head)
    return _layout(name, head, hint[1].decode() if hint else _separator(name, head) or ",")


def _layout(name: str, text: bytes, separator: str) -> Layout:
    rows, line_ends = _sample(name, text, separator)
    if _EXCEL_HINT.match(text):
        rows[0] = []
    position = header_position(rows)
    header = rows[position]
    if not any(header):
        raise no_rows(name)
    limits.check(name, "columns", len(header), limits.COLUMNS)
    if header[0].startswith("# "):
        header[0] = header[0][2:]
    titles = sum(map(any, rows[:position]))
    return Layout(separator, header, line_ends[position], position + 1, titles)


def check_width(name: object, number: int, row: list[str], layout: Layout) -> None:
    if any(cell.strip() for cell in row[len(layout.header) :]):
        raise InputError(
            f"{name}, row {number}: {len(row)} fields, but the header has {len(layout.header)}; "
            f"put quotes around a value that holds {layout.separator!r}"
        )


def bad_quote(name: object, line: int, error: csv.Error) -> InputError:
    return InputError(
        f"{name}, line {line}: {error}; look at or above that line for a quote "
        'that is never closed, and write a quote inside a quoted field as ""'
    )


@contextmanager
def _reader(
    name: str, text: bytes, separator: str, above: Place = _TOP, *, strict: bool = False
) -> Iterator[Any]:
    lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="\n")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    usual_limit = csv.field_size_limit(limits.FIELD_BYTES)
    try:
        yield reader
    except csv.Error as error:
        raise bad_quote(name, above.lines + reader.line_num, error) from error
    finally:
        csv.field_size_limit(usual_limit)


def _sample(name: str, text: bytes, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the line on which each ends."""
    rows, line_ends = [], []
    with _reader(name, text, separator) as reader:
        for row in islice(reader, _SAMPLED_ROWS):
            rows.append([cell.strip() for cell in row])
            line_ends.append(reader.line_num)
    return rows, line_ends


def _separator(name: str, text: bytes) -> str | None:
    """The separator that gives the most rows one width; None for a single column."""
    scores = {}
    for separator in _SEPARATORS:
        rows = [row for row in _sample(name, text, separator)[0] if any(row)]
        rows = [row for row in rows if not (is_comment(row) or is_framing(row))] or rows
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if widths and (2 * widths.total() > len(rows) or len(rows[0]) > 1 or len(rows[-1]) > 1):
            width, count = widths.most_common(1)[0]
            scores[separator] = (widths.total(), count, width)
    return max(scores, key=lambda separator: scores[separator], default=None)


def _cells(name: str, text: bytes, layout: Layout, above: Place) -> Table:
    separator, skip = layout.separator, layout.lines
    schema = {f"column_{number}": pl.String for number in range(len(layout.header))}
    # Rows are numbered as a spreadsheet shows them.
    first = above.rows + layout.rows + 1
    quoted = b'"' in text
    # Polars is fast, but keeps a quote that follows a space and cannot say where it failed.
    if not (quoted and f'{separator} "'.encode() in text):
        with suppress(pl.exceptions.PolarsError):
            frame = pl.read_csv(
                text, has_header=False, separator=separator, skip_lines=skip, schema=schema
            )
            # It also pads a short row without a word.
            if not frame[:, -1].has_nulls() or _is_regular(name, text, layout, above, frame):
                # Trimming copies every cell, so a file with nothing to trim is spared it.
                if quoted or _has_spaces(text, separator):
                    frame = trimmed(frame)
                return Table(name, frame, range(first, first + frame.height))
    return _irregular_cells(name, text, layout, above, schema)


def _has_spaces(text: bytes, separator: str) -> bool:
    spaces = (space.encode() for space in " \t\v\f" if space != separator)
    return not text.isascii() or any(space in text for space in spaces)


def _is_regular(name: str, text: bytes, layout: Layout, above: Place, read: pl.DataFrame) -> bool:
    if layout.lines == 1 and b'"' not in text:
        # Polars refuses long rows, so a count shows that none is short.
        separators = text.count(layout.separator.encode())
        if separators == (read.width - 1) * (read.height + 1):
            return True
    with _reader(name, text, layout.separator, above) as reader:
        return set(map(len, reader)) <= {0, read.width}


def _irregular_cells(
    name: str, text: bytes, layout: Layout, above: Place, schema: dict[str, Any]
) -> Table:
    separator, first = layout.separator, above.rows + layout.rows + 1
    width, rows, short = len(schema), [], []
    with _reader(name, text, separator, above, strict=True) as reader:
        for number, row in enumerate(islice(reader, layout.rows, None), first):
            check_width(name, number, row, layout)
            if len(row) < width and not is_framing(row):
                short.append(number)
            rows.append(row[:width] + [""] * (width - len(row)))
    frame = trimmed(pl.DataFrame(rows, schema, orient="row"))
    table = Table(name, frame, range(first, first + len(rows)))
    if short:
        return table.noting(
            "rows with fewer fields than the header, whose last columns are read as empty",
            len(short),
            f"first, row {short[0]}",
        )
    return table
