"""Writing a table of results."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from foveal.errors import InputError
from foveal.files import written_whole

if TYPE_CHECKING:
    import polars as pl

_GROUP = 2**14
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])"
_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def check_output(path: Path) -> None:
    """Refuse a path that `write_table` would refuse, before any work is done."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file that ends in .csv or .parquet")
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"{path}: the output's name must end in .csv or .parquet")
    parent = next((parent for parent in path.parents if parent.exists()), None)
    if parent is not None and not parent.is_dir():
        raise InputError(f"{path}: {parent} is a file, not a folder; choose another place")


def write_table(frame: "pl.DataFrame", path: Path, *, raw_text: bool) -> None:
    """Write CSV or Parquet. In CSV, text that a spreadsheet would run gains a leading `'`."""
    write_tables([frame], path, raw_text=raw_text)


def write_tables(frames: "Iterable[pl.DataFrame]", path: Path, *, raw_text: bool) -> int:
    """Write frames of the same columns as one table, holding one at a time. Gives its rows."""
    check_output(path)
    rows = 0
    with written_whole(path) as scratch, scratch.open("wb") as file:
        if path.suffix.lower() == ".parquet":
            return _write_parquet(frames, file, path.resolve().parent)
        for number, frame in enumerate(frames):
            if raw_text:
                frame.write_csv(file, include_header=not number)
            else:
                _write_inert_csv(frame, file, with_header=not number)
            rows += len(frame)
    return rows


def _write_parquet(frames: "Iterable[pl.DataFrame]", file: BinaryIO, folder: Path) -> int:
    """Polars cannot append to a Parquet file, so the frames wait on disk and are then streamed."""
    import polars as pl
    from polars.io.plugins import register_io_source

    # Beside the output, since the system's folder for such files may itself be memory.
    with tempfile.TemporaryFile(dir=folder) as waiting:
        sizes, rows, empty = [], 0, pl.DataFrame()
        for frame in frames:
            sizes.append(waiting.write(frame.write_ipc_stream(None).getvalue()))
            rows += len(frame)
            # A column that is all gaps in one frame may show its type in another.
            empty = pl.concat([empty, frame.clear()], how="diagonal_relaxed")

        def stored(*_: object) -> "Iterator[pl.DataFrame]":
            waiting.seek(0)
            for size in sizes:
                yield pl.read_ipc_stream(waiting.read(size)).cast(empty.schema)

        register_io_source(stored, schema=empty.schema).sink_parquet(file, row_group_size=_GROUP)
    return rows


def _write_inert_csv(frame: "pl.DataFrame", file: BinaryIO, *, with_header: bool) -> None:
    import polars as pl

    def inert(columns: pl.Expr) -> pl.Expr:
        text = columns.cast(pl.String)
        runs = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
        return pl.when(runs).then("'" + text).otherwise(text).name.keep()

    if with_header:
        # The header goes out as a row of cells, since two names may be equal once escaped.
        header = pl.DataFrame([frame.columns], orient="row").select(inert(pl.all()))
        header.write_csv(file, include_header=False)
    textual = pl.selectors.string(include_categorical=True) | pl.selectors.enum()
    frame.with_columns(inert(textual.as_expr())).write_csv(file, include_header=False)
