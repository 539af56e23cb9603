"""CSV and its kin a piece at a time. A row with no SMILES is a row all the same."""

import csv
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
import polars as pl

from foveal.readers import limits
from foveal.readers.molecules.lines import batches, read_lines
from foveal.readers.tables.cells import decimal_comma_of, trimmed
from foveal.readers.tables.delimited import Layout, bad_quote, check_width, layout_of
from foveal.readers.tables.framing import is_framing
from foveal.readers.tables.headers import named
from foveal.readers.tables.table import Note, Table

_HEAD_LINES = 200
# A wide table comes in fewer rows at a time.
_MOST_CELLS = 200_000


def delimited_pieces(path: Path, size: int | None) -> Iterator[Table]:
    name = str(path)
    head = "".join(islice(read_lines(path), _HEAD_LINES))
    layout = layout_of(name, head.encode())
    header, width = layout.header, len(layout.header)
    schema = {f"column_{number}": pl.String for number in range(width)}
    notes = [Note(f"{name}: skipped {layout.titles} title or comment rows")] * bool(layout.titles)
    comma = None
    for batch in batches(_rows(path, layout, notes), size and min(size, _MOST_CELLS // width)):
        frame = trimmed(pl.DataFrame([row for _, row in batch], schema, orient="row"))
        comma = decimal_comma_of(frame, layout.separator) if comma is None else comma
        rows = np.array([number for number, _ in batch], np.int64)
        yield named(Table(name, frame, rows, decimal_comma=comma, notes=tuple(notes)), header)


def _rows(path: Path, layout: Layout, notes: list[Note]) -> Iterator[tuple[int, list[str]]]:
    """Rows of the header's width, numbered as a spreadsheet shows them."""
    width, started = len(layout.header), False
    # Empty rows and totals are data only if data follows them.
    waiting: list[tuple[int, list[str]]] = []
    for number, row in _records(path, layout):
        line = "".join(row).strip()
        check_width(path, number, row, layout)
        is_blank = len(row) < 2 <= width and not line
        is_rule = not started and "---" in line and is_framing(row)
        if is_blank or is_rule or (row[:1] == layout.header[:1] and row == layout.header):
            continue
        started = True
        waiting.append((number, row[:width] + [""] * (width - len(row))))
        if row == [""] or not is_framing(row):
            yield from waiting
            waiting.clear()
    if footers := [number for number, row in waiting if any(map(str.strip, row))]:
        notes.append(Note(f"{path}: skipped a footer from row {footers[0]}"))


def _records(path: Path, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    lines = islice(read_lines(path), layout.lines, None)
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
    try:
        for number in count(layout.rows + 1):
            # The limit is the whole process's, so it is put back between rows.
            usual_limit = csv.field_size_limit(limits.FIELD_BYTES)
            try:
                row = next(reader, None)
            finally:
                csv.field_size_limit(usual_limit)
            if row is None:
                return
            yield number, row
    except csv.Error as error:
        raise bad_quote(path, layout.lines + reader.line_num, error) from error
