"""Telling which column of a table holds SMILES."""

import re
from collections.abc import Sequence

import polars as pl

from foveal.chemistry.parsing import LONGEST_SMILES
from foveal.errors import InputError, listed
from foveal.features.column_names import match
from foveal.features.spelling import is_textual
from foveal.readers.names import bare, usual_column, usual_endpoints
from foveal.readers.options import Options
from foveal.readers.tables.table import Table

_USUAL_NAMES = ("smiles", "smile", "smi", "canonicalsmiles", "isomericsmiles", "cxsmiles")
_SAMPLED_ROWS = 100
# The grammar's letters alone, so that a table is recognised where RDKit is not installed.
_ATOM = r"(\[[0-9]*[A-Za-z*][A-Za-z0-9@+:-]*\]|Cl|Br|[BCNOPSFIbcnops*])"
_SMILES = re.compile(rf"{_ATOM}({_ATOM}|[-=#$:/\\().%0-9<>~])*( \|.*\|)?")
_CODE = re.compile(r"[A-Za-z]{1,3}[-.0-9]+|[A-Za-z]{1,2}")


def smiles_column(table: Table, options: Options) -> str | None:
    """The column that the options or the format name, or else one that is plainly SMILES."""
    named = options.column("smiles", table.columns, table.name)
    if "smiles" in table.roles and (named is None or "smiles" in options.optional):
        return table.roles["smiles"]
    # An edge list may name its nodes by their SMILES.
    has_ends = options.edge_source or options.edge_target or usual_endpoints(table.columns)
    if named or (has_ends and options.smiles is None):
        return named
    if usual := usual_column(table.columns, _USUAL_NAMES):
        return usual
    others = {match(name, table.columns, table.name) for name in options.target + options.use}
    samples = {column.name: _sample(column) for column in table.frame if column.name not in others}
    found = [name for name in samples if "smiles" in bare(name) and _share(samples[name]) > 0.5]
    found = found or [name for name, sample in samples.items() if are_plainly_smiles(sample)]
    if len(found) > 1:
        raise InputError(
            f"{table.name}: the columns {listed(found)} all hold SMILES; name one with --smiles, "
            "or if this is an edge list, name its ends with --edge-source and --edge-target"
        )
    if found and looks_like_smiles(found[0]) and "c" in found[0].lower():
        raise InputError(
            f"{table.name}: the first row holds a molecule, {listed(found)}; "
            "add a header row that calls its column smiles"
        )
    return found[0] if found else None


def names_smiles(name: str) -> bool:
    return bare(name) in _USUAL_NAMES


def looks_like_smiles(text: str) -> bool:
    return len(text) <= LONGEST_SMILES and _SMILES.fullmatch(text) is not None


def are_plainly_smiles(texts: Sequence[str]) -> bool:
    """Ids such as `n1` and `C-20`, and codes such as `CN`, are SMILES only by their letters."""
    telling = sum("c" in text.lower() and not _CODE.fullmatch(text) for text in texts)
    return _share(texts) > 0.7 and 3 * telling >= len(texts)


def _sample(column: pl.Series) -> list[str]:
    if not is_textual(column):
        return []
    return column.head(_SAMPLED_ROWS).cast(pl.String).str.strip_chars().drop_nulls().to_list()


def _share(texts: Sequence[str]) -> float:
    return sum(map(looks_like_smiles, texts)) / max(len(texts), 1)
