"""Tables that are already in memory: pandas, polars and Arrow."""

from contextlib import suppress
from typing import Any
from uuid import UUID

import narwhals as nw
import numpy as np
import polars as pl

from foveal.errors import InputError
from foveal.features.column_names import SAVED_INDEX
from foveal.readers.names import NODE_IDS, usual_column
from foveal.readers.opening import parsing
from foveal.readers.tables.headers import named
from foveal.readers.tables.records import frame_of_records
from foveal.readers.tables.table import Table


def from_frame(source: Any, name: str, *, of_nodes: bool) -> Table:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return Table(name, source.lazy().collect())
    if nw.dependencies.is_pandas_dataframe(source):
        source = _with_index_as_column(source, of_nodes)
        # Column by column, since pandas allows any objects as names and as values.
        columns = {str(n): _series(column, name) for n, (_, column) in enumerate(source.items())}
        return named(Table(name, pl.DataFrame(columns)), [str(key) for key in source.columns])
    if not hasattr(source, "__arrow_c_stream__"):
        raise InputError(
            f"{name}: cannot read a {type(source).__name__}; "
            "pass a path, or a pandas, polars or Arrow table"
        )
    with parsing(name, "a table"):
        return Table(name, pl.DataFrame(source))


def _with_index_as_column(source: Any, of_nodes: bool) -> Any:
    index, columns = source.index, [str(name) for name in source.columns]
    if any(index.names):
        return source if set(index.names) & set(source.columns) else source.reset_index()
    if index.nlevels > 1 or "id" in columns:
        return source
    if index.dtype.kind not in "iu":
        return source.reset_index(names="id")
    # After sorting or filtering, the edges may still name the nodes by their index.
    moved = (index != np.arange(len(index))).any()
    if of_nodes and moved and SAVED_INDEX not in columns and not usual_column(columns, NODE_IDS):
        return source.reset_index(names=SAVED_INDEX)
    return source


def _series(column: Any, name: str) -> pl.Series:
    with suppress(ImportError, TypeError, ValueError, OverflowError):
        values = nw.from_native(column.rename("values"), series_only=True).to_polars()
        # UUIDs, periods and intervals mean more as their text than as what Arrow stores.
        are_uuids = values.dtype == pl.Binary and any(isinstance(cell, UUID) for cell in column)
        if not (are_uuids or isinstance(values.dtype, pl.BaseExtension)):
            return values
    cells = column.astype(object).where(column.notna(), None)
    return frame_of_records(name, [{"values": cell} for cell in cells]).to_series()
