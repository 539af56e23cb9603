"""A table a piece at a time. End to end, the pieces hold what `read_table` gives."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from foveal.readers.opening import ending
from foveal.readers.store.text_blocks import is_utf16, row_blocks, text_blocks
from foveal.readers.tables.cells import data_cells, decimal_comma_of, sampling_step
from foveal.readers.tables.delimited import Layout, Place, delimited_cells, sniff
from foveal.readers.tables.edge_list import data_lines, spaced_cells
from foveal.readers.tables.framing import LAST_ROWS, unfenced, without_blanks
from foveal.readers.tables.headers import named
from foveal.readers.tables.parquet import parquet_pieces, scan_parquet
from foveal.readers.tables.sources import PARQUET, files_of, is_delimited, read_table
from foveal.readers.tables.table import Table

PARQUET_CELLS = 2**23
_HEAD_LINES = 200


def table_pieces(source: Any, role: str) -> Iterator[Table]:
    """At least one piece, and just one of a table that cannot be streamed.

    Each has its own notes, and the decimal mark that the table has shown so far.
    """
    if isinstance(source, str | os.PathLike):
        path, parts = files_of(source, role)
        if ending(parts[0]) in PARQUET:
            width = len(scan_parquet(path, parts)[0].collect_schema())
            return parquet_pieces(path, max(1, PARQUET_CELLS // max(width, 1)), parts)
        if is_delimited(ending(parts[0])) and (pieces := _text_pieces(path, parts, role)):
            return pieces
    return iter([read_table(source, role)])


def read_ahead(pieces: Iterator[Table]) -> Iterator[Table]:
    """The same pieces, each read by a second thread while the one before it is in use."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, pieces, None)
        while (piece := coming.result()) is not None:
            coming = thread.submit(next, pieces, None)
            yield piece


def summed(so_far: Table | None, piece: Table) -> Table:
    """A table of no rows, with the notes of the pieces up to this one and its decimal mark."""
    notes = list(() if so_far is None else so_far.notes)
    for note in piece.notes:
        for number, earlier in enumerate(notes):
            if note.count and earlier.count and earlier.words == note.words:
                notes[number] = replace(earlier, count=earlier.count + note.count)
                break
        else:
            notes.append(note)
    return replace(piece, frame=piece.frame.clear(), rows=None, header=None, notes=tuple(notes))


def _text_pieces(path: Path, parts: Sequence[Path], role: str) -> Iterator[Table] | None:
    if any(map(is_utf16, parts)):
        return None
    name, edges, blocks, head = str(path), role == "edges", text_blocks(parts), b""
    while head.count(b"\n") < _HEAD_LINES and (block := next(blocks, None)) is not None:
        head += block
    if unfenced(head) is not head:
        return None
    blocks = chain([head], blocks)
    if layout := sniff(name, head, ending(parts[0]), edges=edges):
        cells = _delimited(name, blocks, layout)
        return _named(cells, layout.header, layout.separator, edges=edges)
    lines = data_lines(name, head)
    if not len(lines) or "{" in lines.frame["line"][0]:
        return None
    top = Table(name, lines.frame[:1], np.array([lines.row(0)]))
    return _named(_spaced(top, blocks), spaced_cells(top)[1], " ", edges=True)


def _delimited(name: str, blocks: Iterable[bytes], layout: Layout) -> Iterator[Table]:
    # Later blocks get a header too, since polars judges a table by its first line.
    header = layout.separator.join(["x"] * len(layout.header)).encode() + b"\n"
    later, above = layout._replace(lines=1, rows=1, titles=0), Place(-1, -1)
    for number, (text, rows) in enumerate(row_blocks(blocks, layout.separator)):
        if number:
            yield delimited_cells(name, header + text, later, above)
        else:
            yield delimited_cells(name, text, layout)
        above = Place(above.lines + text.count(b"\n"), above.rows + rows)


def _spaced(top: Table, blocks: Iterable[bytes]) -> Iterator[Table]:
    first = 1
    for text, rows in row_blocks(blocks, None):
        lines = data_lines(top.name, text, first)
        yield spaced_cells(lines if first == 1 else _joined(top, lines))[0]
        first += rows


def _named(
    cells: Iterator[Table], header: Sequence[str], separator: str, *, edges: bool
) -> Iterator[Table]:
    height, step, sample = 0, 1, None
    for number, (piece, is_last) in enumerate(_with_room_for_footers(cells)):
        piece = data_cells(piece, header, separator, top=not number, bottom=is_last)
        drawn = piece.frame.gather_every(step, -height % step)
        height += len(piece)
        step, earlier = sampling_step(height, len(header)), step
        sample = drawn if sample is None else pl.concat([sample, drawn])
        sample = sample.gather_every(step // earlier)
        piece = replace(piece, decimal_comma=decimal_comma_of(sample, separator, 1))
        yield named(piece, header, may_be_data=edges)


def _with_room_for_footers(cells: Iterator[Table]) -> Iterator[tuple[Table, bool]]:
    """Each piece, and whether it is the last. A short one joins the one before it."""
    waiting = without_blanks(next(cells))
    for piece in map(without_blanks, cells):
        if min(len(waiting), len(piece)) > LAST_ROWS:
            yield waiting, False
            waiting = piece
        else:
            waiting = _joined(waiting, piece)
    yield waiting, True


def _joined(first: Table, second: Table) -> Table:
    rows = np.concatenate([first.row_numbers, second.row_numbers])
    frame = pl.concat([first.frame, second.frame])
    return replace(first, frame=frame, rows=rows, notes=summed(first, second).notes)
