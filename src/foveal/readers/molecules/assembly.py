"""From a table with a column of SMILES to a set of graphs, one a row."""

import numpy as np
import polars as pl

from foveal.chemistry.featuriser import BOND_FEATURES, featurise
from foveal.errors import InputError, listed
from foveal.features.spelling import is_textual
from foveal.graph.graph import Graph
from foveal.graph.graph_set import GraphSet
from foveal.graph.origin import Origin
from foveal.readers.graph_tables import numbers_within
from foveal.readers.ids import id_column, id_text
from foveal.readers.options import Options
from foveal.readers.tables.cells import no_rows
from foveal.readers.tables.table import Table

_NOT_FOR_MOLECULES = ("edges", "nodes", "pairs", "features", "edge_source", "edge_target")
_LISTED_ERRORS = 20


def molecule_set(table: Table, column: str, options: Options, first: int = 0) -> GraphSet:
    """`first` is the number of rows that came before these, in a file read in pieces."""
    options.refuse((*_NOT_FOR_MOLECULES, "directed"), table.name, "holds molecules")
    if not len(table):
        raise no_rows(table.name)
    key = id_column(table, options, ("id",))
    ids, text = _ids(table, key, first), _text(table, column)
    errors, offsets, links, atoms, bonds = featurise(text)
    error = pl.Series("error", errors, pl.String)
    # A broken record of an SDF may still have its SMILES in a property.
    if "error" in table.roles and column == table.roles["smiles"]:
        error = table.frame[table.roles["error"]].fill_null(error).alias("error")
    molecules = pl.DataFrame([text.set(error.is_not_null(), ""), error])
    origin = Origin(
        name=table.name,
        options={"smiles": column} | ({"id": key} if key else {}),
        notes=(*map(str, table.notes), *_unreadable(table, text, error)),
        is_piece=first > 0,
        decimal_comma=table.decimal_comma,
    )
    edge_table = pl.DataFrame(dict(zip(BOND_FEATURES, bonds.T.astype(np.uint8), strict=True)))
    union = Graph(
        numbers_within(offsets), links, edge_table=edge_table, matrix=atoms, origin=origin
    )
    others = table.without(column, key, table.roles.get("error"))
    return GraphSet(ids, union, offsets, others, origin, molecules)


def _ids(table: Table, key: str | None, first: int) -> pl.Series:
    """Ids may repeat, as a compound does that was measured twice."""
    if key is not None:
        return id_text(table, key, gaps=True).fill_null("")
    numbers = pl.int_range(first, first + len(table), eager=True).cast(pl.String)
    title = table.roles.get("title")
    return (numbers if title is None else table.frame[title].fill_null(numbers)).alias("id")


def _text(table: Table, name: str) -> pl.Series:
    column = table.frame[name]
    if not is_textual(column) and column.count():
        raise InputError(
            f"{table.name}: column {name!r} is {column.dtype}, not text; "
            "name the column of SMILES with --smiles"
        )
    return column.cast(pl.String).str.strip_chars().fill_null("").alias("smiles")


def _unreadable(table: Table, text: pl.Series, error: pl.Series) -> list[str]:
    rows = error.is_not_null().arg_true()
    if not len(rows):
        return []
    notes = [
        f"{table.name}: {len(rows):,} of {len(table):,} molecules cannot be read, and are skipped."
    ]
    for row in rows[:_LISTED_ERRORS]:
        written = f" ({listed([text[row]])})" if text[row] else ""
        notes.append(f"Row {table.row(row)}: {error[row]}{written}.")
    if len(rows) > _LISTED_ERRORS:
        notes.append(f"And {len(rows) - _LISTED_ERRORS:,} more; predict gives each one's reason.")
    return notes
