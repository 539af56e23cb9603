"""A node table that is streamed to disk, and then looked at through a map."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from foveal.features.column_names import match
from foveal.readers.ids import SAMPLED_ROWS, could_hold_ids, id_column
from foveal.readers.names import NODE_IDS
from foveal.readers.options import Options
from foveal.readers.store.numbers import Spelling
from foveal.readers.store.pieces import read_ahead, summed, table_pieces
from foveal.readers.store.spill import spills
from foveal.readers.tables.cells import without_repeated_header
from foveal.readers.tables.table import Table


def spill_nodes(
    source: Any, head: Table, edges: Sequence[Table], options: Options, scratch: Path
) -> tuple[Table, dict[str, Spelling]]:
    """The whole table, and its columns' spellings. `head` and `edges` are first pieces."""
    keep_text = [*target_columns(head, options), *_possible_ids(head, edges, options)]
    for spill in spills(scratch / "nodes", keep_text):
        summary, rows = None, []
        for piece in map(without_repeated_header, read_ahead(table_pieces(source, "nodes"))):
            summary = summed(summary, piece)
            rows.append(piece.row_numbers)
            spill.add(piece.frame, len(piece))
    assert summary is not None
    frame = pl.DataFrame(list(spill.columns()))
    return replace(summary, frame=frame, rows=np.concatenate(rows)), spill.spellings


def target_columns(table: Table, options: Options) -> list[str]:
    return [found for name in options.target if (found := match(name, table.columns, table.name))]


def _possible_ids(head: Table, edges: Sequence[Table], options: Options) -> list[str]:
    """These must keep their text: `1.10` and `1.1` are two ids, and `NA` is one."""
    if named := id_column(head, options, NODE_IDS):
        return [named]
    columns = [c for table in edges for c in table.frame.head(SAMPLED_ROWS) if could_hold_ids(c)]
    ends = pl.concat([pl.Series([], dtype=pl.String), *(c.cast(pl.String) for c in columns)])
    return [
        column.name
        for column in head.frame
        if column.dtype == pl.String
        and 2 * column.n_unique() > len(column)
        and column.is_in(ends.implode()).any()
    ]
