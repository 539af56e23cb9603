"""Telling molecules from other data, and reading them whole or a piece at a time."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from foveal.chemistry.toolkit import rdkit
from foveal.errors import InputError
from foveal.graph.graph_set import GraphSet
from foveal.readers.molecules.assembly import molecule_set
from foveal.readers.molecules.columns import smiles_column
from foveal.readers.molecules.delimited import delimited_pieces
from foveal.readers.molecules.sdf import sdf_pieces
from foveal.readers.molecules.smi import has_separators, is_bare_smiles, smi_pieces
from foveal.readers.opening import ending, parsing
from foveal.readers.options import Options
from foveal.readers.tables.parquet import parquet_pieces
from foveal.readers.tables.sources import PARQUET
from foveal.readers.tables.table import Table

_SDF = (".sdf", ".sd", ".mol")
_SMI = (".smi", ".smiles", ".ism", ".can", ".cxsmiles")
_TEXT = (".csv", ".tsv", ".tab", ".txt", ".dat", "")
_SAMPLED_ROWS = 100


def molecule_pieces(source: Any, options: Options, size: int | None) -> Iterator[GraphSet] | None:
    """Sets of `size` molecules, or one of them all; None for a source that is not such a file."""
    if not isinstance(source, str | os.PathLike):
        return None
    with parsing(source, "a path"):
        if not (path := Path(source).expanduser()).is_file():
            return None
    if ending(path) not in _SDF + _SMI and not _may_hold_molecules(path, options):
        return None
    tables = _tables(path, size)
    first = next(tables)
    column = smiles_column(first, options)
    return _sets(chain([first], tables), column, options) if column else None


def _may_hold_molecules(path: Path, options: Options) -> bool:
    """Judged on the first rows, so that a large edge list is not read twice."""
    if options.edges or options.nodes or options.pairs:
        return False
    if ending(path) in (*_TEXT, *PARQUET):
        # The reader of whole tables knows more forms, and says what is wrong with the rest.
        with suppress(InputError):
            return smiles_column(next(_tables(path, _SAMPLED_ROWS)), options) is not None
    return False


def _tables(path: Path, size: int | None) -> Iterator[Table]:
    kind = ending(path)
    if kind in _SDF:
        return sdf_pieces(path, size)
    if kind in PARQUET:
        return parquet_pieces(path, size)
    is_smi = not has_separators(path) if kind in _SMI else is_bare_smiles(path)
    return smi_pieces(path, size) if is_smi else delimited_pieces(path, size)


def _sets(tables: Iterator[Table], column: str, options: Options) -> Iterator[GraphSet]:
    first = 0
    for table in tables:
        yield molecule_set(table, column, options, first)
        first += len(table)


def listed_molecules(source: Any) -> Table | None:
    """A list, array or series of SMILES or of RDKit's molecules, as a table."""
    is_array = isinstance(source, np.ndarray) and source.shape[1:] in ((), (1,)) and source.ndim
    if not (is_array or isinstance(source, list | tuple) or type(source).__name__ == "Series"):
        return None
    cells = source.ravel().tolist() if is_array else list(source)
    texts = [_as_text(cell, row) for row, cell in enumerate(cells)]
    frame = pl.DataFrame({"smiles": pl.Series(texts, dtype=pl.String)})
    return Table("the list of SMILES", frame, roles={"smiles": "smiles"})


def _as_text(cell: Any, row: int) -> str | None:
    if isinstance(cell, str):
        return cell.encode(errors="replace").decode()
    kind = type(cell)
    if cell is None or kind.__name__ == "NAType" or (isinstance(cell, float) and np.isnan(cell)):
        return None
    if kind.__module__.startswith("rdkit.") and kind.__name__.endswith("Mol"):
        with rdkit() as chem:
            return str(chem.MolToSmiles(cell))
    raise InputError(
        f"the list, row {row}: cannot read a {kind.__name__}; "
        "pass SMILES, a path, or a pandas, polars or Arrow table"
    )
