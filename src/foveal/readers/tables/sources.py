"""Any table: a file in one of the formats, or another library's frame."""

import os
from pathlib import Path
from typing import Any

import narwhals as nw
import polars as pl

from foveal.errors import InputError
from foveal.readers.opening import ending, existing, parsing
from foveal.readers.tables.cells import check_field_lengths
from foveal.readers.tables.delimited import read_delimited
from foveal.readers.tables.excel import read_excel
from foveal.readers.tables.headers import named
from foveal.readers.tables.json_lines import read_json_lines
from foveal.readers.tables.records import frame_of_records
from foveal.readers.tables.table import Table

_PICKLES = (".pkl", ".pickle", ".gpickle", ".pt", ".pth", ".joblib")


def read_table(source: Any, role: str) -> Table:
    """Read the table that holds `nodes`, `edges`, `pairs`, `data` or a `split`."""
    if not isinstance(source, str | os.PathLike):
        return _typed(_from_frame(source, f"the {role} table"))
    path = existing(os.fspath(source))
    kind = ending(path)
    if kind in (".parquet", ".pq"):
        return _typed(_read_parquet(path))
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name the file that holds the {role}")
    if kind in (".jsonl", ".ndjson", ".json"):
        return _typed(read_json_lines(path))
    if kind in (".xlsx", ".xlsm"):
        return read_excel(path, role)
    if kind in _PICKLES:
        raise InputError(
            f"{path}: a pickle can run code, so it is never opened; "
            "load it yourself and pass the object to foveal.read, or save CSV or Parquet"
        )
    if kind in (".xls", ".ods", ".zip"):
        raise InputError(f"{path}: {kind} files are not read; save the table as .xlsx or .csv")
    return read_delimited(path, edges=role in ("edges", "pairs"))


def _typed(table: Table) -> Table:
    check_field_lengths(table)
    return named(table, table.columns)


def _read_parquet(path: Path) -> Table:
    with parsing(path, "Parquet"):
        # Spark writes a folder of parts, with other files beside them.
        parts = sorted(path.rglob("*.parquet")) if path.is_dir() else [path]
        frame = pl.read_parquet(parts, glob=False)
    return Table(str(path), frame, range(1, frame.height + 1))


def _from_frame(source: Any, name: str) -> Table:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return Table(name, source.lazy().collect())
    if nw.dependencies.is_pandas_dataframe(source):
        return _from_pandas(source, name)
    if not hasattr(source, "__arrow_c_stream__"):
        raise InputError(
            f"{name}: cannot read a {type(source).__name__}; "
            "pass a path, or a pandas, polars or Arrow table"
        )
    with parsing(name, "a table"):
        return Table(name, pl.DataFrame(source))


def _from_pandas(source: Any, name: str) -> Table:
    """Column by column, since pandas allows any objects as names and as values."""
    index = source.index
    # An unnamed index of whole numbers is only what filtering or sorting left behind.
    if any(index.names) or index.dtype.kind not in "iu":
        unnamed_id = index.nlevels == 1 and not index.name and "id" not in source.columns
        if unnamed_id or (any(index.names) and not set(index.names) & set(source.columns)):
            source = source.reset_index(names="id" if unnamed_id else None)
    columns = []
    for number, (_, column) in enumerate(source.items()):
        try:
            values = nw.from_native(column.rename("values"), series_only=True).to_polars()
        except (ImportError, TypeError, ValueError, OverflowError):
            cells = column.astype(object).where(column.notna(), None)
            values = frame_of_records(name, [{"values": cell} for cell in cells]).to_series()
        columns.append(values.alias(str(number)))
    return named(Table(name, pl.DataFrame(columns)), [str(key) for key in source.columns])
