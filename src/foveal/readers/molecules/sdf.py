"""SDF and MOL files, as a table of SMILES with a column for each property."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from foveal.chemistry.parsing import UnreadableError, smiles_of_block
from foveal.chemistry.toolkit import rdkit
from foveal.features.column_names import column_key
from foveal.readers import limits
from foveal.readers.molecules.lines import batches, read_lines
from foveal.readers.tables.cells import decimal_comma_of, trimmed
from foveal.readers.tables.table import Table

_PROPERTY = re.compile(r">[^<]*<(.*)>")
_LONGEST_RECORD = 2_000_000
_OWN_COLUMNS = {"title": "name", "smiles": "smiles", "error": "error"}


class _Record(NamedTuple):
    block: str
    """The title, atoms and bonds."""
    properties: dict[str, str]


def sdf_pieces(path: Path, size: int | None) -> Iterator[Table]:
    """Rows are numbered by record, from 1. A broken record keeps its title and properties."""
    # A first pass, so that every piece has every column.
    names: dict[str, None] = {}
    for record in _records(path):
        names |= dict.fromkeys(record.properties)
        limits.check(str(path), "properties", len(names), limits.COLUMNS)
    roles = {role: _unused(name, names) for role, name in _OWN_COLUMNS.items()}
    schema = dict.fromkeys([*roles.values(), *names], pl.String)
    start, comma = 1, None
    for batch in batches(_records(path), size):
        with rdkit() as chem:
            rows = [(*_own_cells(chem, r.block), *map(r.properties.get, names)) for r in batch]
        frame = trimmed(pl.DataFrame(rows, schema, orient="row"))
        comma = decimal_comma_of(frame, "\t") if comma is None else comma
        yield Table(str(path), frame, range(start, start + len(rows)), roles, decimal_comma=comma)
        start += len(rows)


def _unused(name: str, properties: dict[str, None]) -> str:
    taken = set(map(column_key, properties))
    while name in taken:
        name = f"record_{name}"
    return name


def _own_cells(chem: Any, block: str) -> tuple[str, str | None, str | None]:
    title = block.partition("\n")[0]
    try:
        if len(block) > _LONGEST_RECORD:
            raise UnreadableError(f"the record is over the limit of {_LONGEST_RECORD:,} characters")
        return title, smiles_of_block(chem, block), None
    except UnreadableError as error:
        return title, None, str(error)


def _records(path: Path) -> Iterator[_Record]:
    lines: list[str] = []
    length = 0
    for line in read_lines(path):
        if line.startswith("$$$$"):
            yield _record(lines)
            lines, length = [], 0
        elif length <= _LONGEST_RECORD:
            lines.append(line)
            length += len(line)
    if "".join(lines).strip("\x1a \t\n"):
        yield _record(lines)


def _record(lines: list[str]) -> _Record:
    # A value may start with `>` too, as `>100` does.
    heads = [n for n, line in enumerate(lines) if line[0] == ">" and _PROPERTY.match(line)]
    properties = {}
    for head, end in zip(heads, [*heads[1:], len(lines)], strict=False):
        if name := " ".join(_PROPERTY.findall(lines[head])[0].split()):
            properties[name] = "".join(lines[head + 1 : end]).partition("\n\n")[0]
    return _Record("".join(lines[: heads[0]] if heads else lines), properties)
