"""Finding the two columns that hold the ends of each edge."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from foveal.errors import InputError, listed
from foveal.features.column_names import is_saved_index, match
from foveal.features.dates import read_dates
from foveal.readers.ids import SAMPLED_ROWS, could_hold_ids, id_text, mostly_among
from foveal.readers.names import EDGE_IDS, usual_column, usual_endpoints
from foveal.readers.options import Options
from foveal.readers.tables.cells import without_repeated_header
from foveal.readers.tables.headers import is_number
from foveal.readers.tables.table import Table

_WIDEST_LIST = 4


class UnclearEndsError(InputError):
    """No two columns stand out as the ends, so the table may hold no edges at all."""


@dataclass(frozen=True, eq=False)
class EdgeTable:
    table: Table
    source: str
    target: str
    guessed: bool = False
    """The header names both columns, but nothing in it says that they are endpoints."""

    def ends(self) -> tuple[pl.Series, pl.Series]:
        return id_text(self.table, self.source), id_text(self.table, self.target)

    def attributes(self, *other_keys: str | None) -> pl.DataFrame:
        edge_id = usual_column(self.table.columns, EDGE_IDS)
        return self.table.without(self.source, self.target, edge_id, *other_keys)


def find_endpoints(table: Table, options: Options, nodes: pl.Series | None) -> EdgeTable:
    """Settle whether the table has a header and where its ends are. `nodes` are any known ids."""
    named = [name for name in (options.edge_source, options.edge_target) if name is not None]
    has_header = any(match(str(name), table.columns, table.name) for name in named)
    if not has_header and _starts_with_an_edge(table, nodes):
        table = _with_header_as_row(table)
    table = without_repeated_header(table)
    source = options.column("edge_source", table.columns, table.name)
    target = options.column("edge_target", table.columns, table.name)
    if source is not None and source == target:
        raise InputError(f"{table.name}: --edge-source and --edge-target must be different columns")
    if source and target:
        return EdgeTable(table, source, target)

    usual = _marked_endpoints(table)
    pair = usual or _likely_endpoints(table, nodes)
    if pair is None or (source or target or pair[0]) not in pair:
        raise UnclearEndsError(
            f"{table.name}: cannot tell which of the columns {listed(table.columns, 10)} hold the "
            "ends of the edges; name them with --edge-source and --edge-target"
            + "".join(f" ({note})" for note in table.notes)
        )
    if source == pair[1] or target == pair[0]:
        pair = pair[1], pair[0]
    if not usual:
        table = table.noting(f"edges are taken to run from column {pair[0]!r} to {pair[1]!r}")
    return EdgeTable(table, *pair, guessed=not (usual or source or target))


def _marked_endpoints(table: Table) -> tuple[str, str] | None:
    if "source" in table.roles and "target" in table.roles:
        return table.roles["source"], table.roles["target"]
    pair = usual_endpoints(table.columns)
    # `from` and `to`, or `start` and `end`, may as well say when an edge held.
    if pair and table.frame.width > 3 and all(_holds_dates(table.frame[name]) for name in pair):
        return usual_endpoints([name for name in table.columns if name not in pair])
    return pair


def _holds_dates(column: pl.Series) -> bool:
    first = column.drop_nulls().head(1)
    if column.dtype != pl.String:
        return column.dtype.is_temporal()
    return (
        bool(first.str.contains(r"^[0-9]+[-/.][0-9]+[-/.]").any())
        and read_dates(first).readable.all().item()
    )


def _likely_endpoints(table: Table, nodes: pl.Series | None) -> tuple[str, str] | None:
    columns = table.columns
    if len(columns) > 2:
        columns = [name for name in columns if not is_saved_index(name)]
    if len(columns) > 2 and nodes is not None:
        columns = [
            column.name
            for column in table.frame.head(SAMPLED_ROWS)
            if column.name in columns
            and could_hold_ids(column)
            and mostly_among(column.cast(pl.String), nodes)
        ]
    return (columns[0], columns[1]) if len(columns) == 2 else None


def _starts_with_an_edge(table: Table, nodes: pl.Series | None) -> bool:
    """Whether what was read as the header is the first edge of a list that has none."""
    header = table.header
    if header is None or len(header) < 2 or table.frame.width < 2 or table.roles:
        return False
    start, end = header[:2]
    if not (start and end) or any(column.dtype.is_nested() for column in table.frame[:, :2]):
        return False
    if is_number(start) and is_number(end):
        return True
    first, second = (column.cast(pl.String) for column in table.frame[:, :2])
    others = (first != start) | (second != end)

    def is_node(name: str) -> bool:
        if nodes is not None:
            return bool((nodes == name).any())
        return bool((((first == name) | (second == name)) & others).any())

    if usual_endpoints(table.columns):
        return is_node(start) and is_node(end)
    if is_node(start) or is_node(end):
        return True
    # A word above a column of numbers is its name.
    tops = zip(header, table.frame.head(100), strict=False)
    if nodes is not None or any(
        not is_number(top or "0") and _are_numbers(column) for top, column in tops
    ):
        return False
    return table.spaced or any(is_number(cell) for cell in header if cell)


def _are_numbers(column: pl.Series) -> bool:
    values = column.drop_nulls().to_list()
    return bool(values) and all(is_number(str(value)) for value in values)


def _with_header_as_row(table: Table) -> Table:
    written = [cell or None for cell in table.header or ()]
    cells = written if len(written) == table.frame.width else [cell for cell in written if cell]
    names = ["source", "target", *(f"column_{n}" for n in range(3, len(cells) + 1))]
    if len(names) == 3 and is_number(cells[2] or ""):
        names[2] = "weight"
    body = pl.DataFrame(dict(zip(names, table.frame, strict=False)))
    top = pl.DataFrame([cells], dict.fromkeys(names, pl.String), orient="row")
    rows = np.asarray(range(2, len(table) + 2) if table.rows is None else table.rows, np.int64)
    rows = np.concatenate([rows[:1] - 1 if len(rows) else [1], rows])
    frame = pl.concat([top, body], how="diagonal_relaxed")
    table = replace(table, frame=frame, rows=rows, header=None)
    if frame.height == frame.width > _WIDEST_LIST and all(is_number(cell or "") for cell in cells):
        raise InputError(
            f"{table.name}: is a square of numbers, like an adjacency matrix; save it as .mtx or "
            "sparse .npz, or if it does list edges, give it a header"
        )
    if len(names) > 2 and _lists_neighbours(frame):
        raise InputError(
            f"{table.name}: its uneven rows of ids look like an adjacency list; export an edge "
            "table, or if each row is one edge, give it a header"
        )
    if names[2:] == ["column_3"] and cells[2] and _are_triples(frame):
        table = replace(table, frame=frame.rename({"target": "relation", "column_3": "target"}))
        return table.noting("there is no header row, and rows are read as source, relation, target")
    return table.noting("there is no header row, so the first two columns are the edges' ends")


def _lists_neighbours(frame: pl.DataFrame) -> bool:
    """Whether the third column has gaps, and otherwise nothing but the ids of the first two."""
    first, second, third = (column.cast(pl.String) for column in frame[:, :3])
    return third.has_nulls() and set(third.drop_nulls()) <= {*first, *second} and third.count() > 0


def _are_triples(frame: pl.DataFrame) -> bool:
    """Whether rows read as `a knows b`: the last column shares values with the first."""
    first, middle, last = (set(column.cast(pl.String)) for column in frame.head(SAMPLED_ROWS))
    return bool(first & last) and not middle & (first | last)
