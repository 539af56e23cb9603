"""TUDataset folders: `NAME_A.txt`, `NAME_graph_indicator.txt` and files of labels beside them."""

from pathlib import Path

import numpy as np
import polars as pl

from foveal.errors import InputError, counted, listed
from foveal.graph.arrays import Ints, offsets_of, positions_of
from foveal.graph.graph import numbered_ids, take_rows
from foveal.graph.graph_set import GraphSet
from foveal.graph.origin import Origin
from foveal.readers.graph_tables import numbers_within
from foveal.readers.linking import linked
from foveal.readers.opening import existing, parsing, read_utf8
from foveal.readers.tables.cells import trimmed
from foveal.readers.tables.table import categories


def read_tu(edge_file: Path, directed: bool) -> GraphSet:
    prefix = str(edge_file).removesuffix("A.txt")
    indicator = existing(f"{prefix}graph_indicator.txt")
    owners = _numbers(indicator, 1, most=None)[:, 0]
    sizes = np.bincount(owners)
    if not len(sizes) or not sizes.all():
        raise InputError(f"{indicator}: must number the graphs from 1, leaving none out")
    ends = _numbers(edge_file, 2, most=len(owners))
    if len(crossing := np.flatnonzero(owners[ends[:, 0]] != owners[ends[:, 1]])):
        raise InputError(
            f"{edge_file}, row {crossing[0] + 1}: joins nodes of different graphs; "
            "number the nodes from 1 across the whole set"
        )

    table = _columns(f"{prefix}graph", len(sizes), "label", "graph_attribute")
    targets = [name for name in table.columns if name.startswith("label")] or table.columns
    order, offsets = np.argsort(owners, kind="stable"), offsets_of(sizes)
    sources, ends_at = positions_of(order, len(order))[ends.T]
    union = linked(
        numbers_within(offsets),
        sources,
        ends_at,
        directed=directed,
        origin=Origin(name=str(edge_file.parent), targets=tuple(targets)),
        table=take_rows(_columns(f"{prefix}node", len(owners), "node_label", "attribute"), order),
        edge_table=_columns(f"{prefix}edge", len(ends), "edge_label", "edge_attribute"),
    )
    return GraphSet(numbered_ids(len(sizes)), union, offsets, table, union.origin)


def _cells(path: Path) -> pl.DataFrame:
    text = read_utf8(path).rstrip()
    if not text:
        return pl.DataFrame()
    with parsing(path, "values parted by commas"):
        frame = pl.read_csv(text, has_header=False, infer_schema=False, quote_char=None)
    return trimmed(frame)


def _cast(path: Path, text: pl.Series, kind: type[pl.DataType]) -> pl.Series:
    values = text.cast(kind, strict=False)
    if len(wrong := values.is_null().arg_true()):
        raise InputError(
            f"{path}, row {wrong[0] + 1}: {listed([text[wrong[0]] or ''])} must be a "
            f"{'whole ' * (kind == pl.Int64)}number"
        )
    return values


def _numbers(path: Path, width: int, most: int | None) -> Ints:
    """Rows of numbers that count from 1, counted from 0. Without `most`, up to the row count."""
    cells = _cells(path)
    if not cells.width:
        return np.zeros((0, width), np.int64)
    if cells.width != width:
        raise InputError(f"{path}: each row must hold {width} numbers, parted by a comma")
    numbers = np.column_stack([_cast(path, column, pl.Int64).to_numpy() for column in cells])
    most = len(numbers) if most is None else most
    if len(wrong := np.flatnonzero(((numbers < 1) | (numbers > most)).any(axis=1))):
        raise InputError(f"{path}, row {wrong[0] + 1}: numbers must run from 1 to at most {most}")
    return numbers - 1


def _columns(prefix: str, rows: int, label: str, attribute: str) -> pl.DataFrame:
    """The labels and attributes of the graphs, nodes or edges, where they have such files."""
    columns = []
    for path in (Path(f"{prefix}_labels.txt"), Path(f"{prefix}_attributes.txt")):
        if not path.exists():
            continue
        cells = _cells(path)
        if cells.height != rows:
            raise InputError(
                f"{path}: has {counted(cells.height, 'row')}, but the set needs {rows:,}"
            )
        for number, column in enumerate(cells, 1):
            if path.name.endswith("_labels.txt"):
                columns.append(
                    categories(f"{label}_{number}" if cells.width > 1 else label, column)
                )
            else:
                columns.append(_cast(path, column, pl.Float64).alias(f"{attribute}_{number}"))
    return pl.DataFrame(columns)
