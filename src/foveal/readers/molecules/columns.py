"""Telling which column of a table holds SMILES."""

import re

import polars as pl

from foveal.errors import InputError, listed
from foveal.features.column_names import match
from foveal.readers.names import bare, usual_column, usual_endpoints
from foveal.readers.options import Options
from foveal.readers.tables.table import Table

USUAL_NAMES = ("smiles", "smile", "smi", "canonicalsmiles", "isomericsmiles", "cxsmiles")
_SAMPLED_ROWS = 100
# The grammar's letters alone, so that a table is recognised where RDKit is not installed.
_ATOM = r"(\[[0-9]*[A-Za-z*][A-Za-z0-9@+:-]*\]|Cl|Br|[BCNOPSFIbcnops*])"
_SMILES = rf"^{_ATOM}({_ATOM}|[-=#$:/\\().%0-9<>~])*( \|.*\|)?$"
_ONE_ATOM_AND_NUMBER = r"^[A-Za-z]{1,2}[-.0-9]*$"


def smiles_column(table: Table, options: Options) -> str | None:
    """The column that the options or the format name, or else one that is plainly SMILES."""
    if named := options.column("smiles", table.columns, table.name):
        return named
    if "smiles" in table.roles:
        return table.roles["smiles"]
    # An edge list may name its nodes by their SMILES.
    has_ends = options.edge_source or options.edge_target or usual_endpoints(table.columns)
    if has_ends and options.smiles is None:
        return None
    if usual := usual_column(table.columns, USUAL_NAMES):
        return usual
    others = {match(name, table.columns, table.name) for name in options.target + options.use}
    columns = [column for column in table.frame if column.name not in others]
    found = [c.name for c in columns if "smiles" in bare(c.name) and _share(c) > 0.5]
    found = found or [column.name for column in columns if _is_plainly_smiles(column)]
    if len(found) > 1:
        raise InputError(
            f"{table.name}: the columns {listed(found)} all hold SMILES; name one with --smiles, "
            "or if this is an edge list, name its ends with --edge-source and --edge-target"
        )
    return found[0] if found else None


def looks_like_smiles(text: str) -> bool:
    return re.fullmatch(_SMILES, text) is not None


def _sample(column: pl.Series) -> pl.Series:
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return pl.Series([], dtype=pl.String)
    return column.head(_SAMPLED_ROWS).cast(pl.String).str.strip_chars().drop_nulls()


def _share(column: pl.Series) -> float:
    sample = _sample(column)
    return sample.str.contains(_SMILES).sum() / max(len(sample), 1)


def _is_plainly_smiles(column: pl.Series) -> bool:
    """Ids such as `n1`, `C-20` and codes such as `CN` are SMILES only by their letters."""
    sample = _sample(column)
    telling = sample.str.contains("[Cc]") & ~sample.str.contains(_ONE_ATOM_AND_NUMBER)
    return _share(column) > 0.7 and 2 * telling.sum() >= len(sample)
