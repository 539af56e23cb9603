"""`.smi` files: on each line a SMILES, then white space and a name or other columns."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import polars as pl

from foveal.readers.molecules.columns import are_plainly_smiles, looks_like_smiles, names_smiles
from foveal.readers.molecules.lines import batches, read_lines
from foveal.readers.names import usual_column, usual_endpoints
from foveal.readers.tables.cells import trimmed
from foveal.readers.tables.headers import named
from foveal.readers.tables.table import Table

_SAMPLED_LINES = 100
# CXSMILES go on after a space, between bars.
_FIRST_FIELD = re.compile(r"(\S*(?: \|[^|]*\|)?)[ ]*\t?(.*)", re.DOTALL)


def is_bare_smiles(path: Path) -> bool:
    """Whether a file under another ending is a `.smi` file, which no table reader would suit."""
    rows = [line.split() for _, line in islice(_lines(path), _SAMPLED_LINES)]
    firsts, seconds = ([row[n] for row in rows if len(row) > n] for n in (0, 1))
    if not rows or any(mark in firsts[0] for mark in ",;|") or usual_endpoints(rows[0]):
        return False
    if names_smiles(firsts[0]):
        return len(rows[0]) > 1 and path.suffix == ".txt" and "\t" not in next(_lines(path))[1]
    # With SMILES in the second place too, it is an edge list.
    plainly = are_plainly_smiles(firsts) and not are_plainly_smiles(seconds)
    return plainly and looks_like_smiles(firsts[0])


def has_separators(path: Path) -> bool:
    """Whether a `.smi` file is in truth a CSV file with a header."""
    first = next(_lines(path), (0, ""))[1]
    if "\t" in first and names_smiles(first.split("\t")[0]):
        return False
    cells = re.split("[,;\t]", first)
    return len(cells) > 1 and any(map(names_smiles, cells))


def smi_pieces(path: Path, size: int | None) -> Iterator[Table]:
    lines = _lines(path)
    head = list(islice(lines, _SAMPLED_LINES))
    first = head[0][1] if head else ""
    if first and names_smiles(first.split()[0]):
        header, head = first.split("\t" if "\t" in first else None), head[1:]
    else:
        width = max((len(_fields(line, None)) for _, line in head), default=0)
        header = ["smiles", "name", *(f"column_{n}" for n in range(3, width + 1))]
    schema = {f"column_{number}": pl.String for number in range(len(header))}
    for batch in batches(chain(head, lines), size):
        rows = [_fields(line, len(header)) for _, line in batch]
        frame = trimmed(pl.DataFrame(rows, schema, orient="row"))
        table = named(Table(str(path), frame, np.array([n for n, _ in batch], np.int64)), header)
        title = usual_column(table.columns[1:], ["name"])
        roles = {"smiles": table.columns[0]} | ({"title": title} if title else {})
        yield replace(table, roles=roles)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip() and not line.startswith("#"):
            yield number, line.rstrip().lstrip(" ")


def _fields(line: str, width: int | None) -> list[str]:
    """Tabs part the columns where there are any, else spaces. The last column takes the rest."""
    smiles, rest = _FIRST_FIELD.findall(line)[0]
    if width is None:
        return [smiles, *rest.split("\t")]
    fields = [smiles, *rest.split("\t" if "\t" in line else None, max(width - 2, 0))]
    return (fields + [""] * width)[:width]
