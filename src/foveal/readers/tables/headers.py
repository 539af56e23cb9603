"""Finding a table's header and cleaning its names, Neo4j's and Gremlin's typed ones included."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from foveal.errors import InputError, listed
from foveal.features.column_names import SAVED_INDEX, is_saved_index
from foveal.features.spelling import GAPS
from foveal.readers import limits
from foveal.readers.names import NODE_IDS, bare, usual_column, usual_endpoints
from foveal.readers.tables.table import Table

COMMENT_MARKS = ("#", "%")
_TITLE_ROWS = 30
_LONGEST_TYPED_NAME = 256
_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?")
_ROLES = {"id": "id", "start_id": "source", "end_id": "target"}
_WHOLE = ("int", "integer", "long", "short", "byte")
_FRACTIONAL = ("float", "double")
_BOOLEAN = ("bool", "boolean")
_TEXTUAL = ("string", "char", "date", "datetime", "localdatetime", "localtime", "duration", "point")
_TYPES = "|".join([*_ROLES, *_WHOLE, *_FRACTIONAL, *_BOOLEAN, *_TEXTUAL, "label", "type", "ignore"])
_TYPED = re.compile(
    rf"(?P<name>.*):(?P<type>{_TYPES})(\(.*\))?(?P<list>\[\])?(\{{.*\}})?", re.IGNORECASE
)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_comment(row: Sequence[str]) -> bool:
    return bool(row) and row[0].startswith(COMMENT_MARKS)


def header_position(rows: Sequence[Sequence[str]]) -> int:
    """Which of a table's first rows is its header, below any titles, comments and blank rows."""
    filled = [sum(map(bool, row)) for row in rows]
    plain = [n for n, row in enumerate(rows) if filled[n] and not is_comment(row)]
    if not plain:
        return next((n for n, count in enumerate(filled) if count), 0)
    widest = max(filled[n] for n in plain)

    def wordy(n: int) -> bool:
        return not any(map(is_number, rows[n]))

    def names_keys(n: int) -> bool:
        return bool(usual_endpoints(rows[n]) or usual_column(rows[n], NODE_IDS[:3]))

    def is_title(n: int) -> bool:
        if filled[n] == 1 and widest > 1:
            # `,x` is the header of an unnamed index and one column.
            return bool(rows[n][0]) or widest > 2
        if names_keys(n):
            return False
        for below in (m for m in plain if n < m < _TITLE_ROWS and wordy(m)):
            apart = not filled[below - 1] and all(filled[below : below + 2])
            surely = {"source", "target"} <= set(map(bare, rows[below]))
            if surely or (names_keys(below) and (apart or filled[below] > filled[n])):
                return True
            if filled[below] == widest > filled[n] and (apart or 2 * filled[n] <= widest):
                return True
        return False

    first = next((n for n in plain[:_TITLE_ROWS] if not is_title(n)), plain[0])
    if names_keys(first):
        return first
    # SNAP and NumPy write the header as the last comment.
    for above in reversed(range(first)):
        fits = is_comment(rows[above]) and len(rows[above]) == len(rows[first]) == filled[above]
        # Prose has a space after its mark, and `#account,age` does not.
        heads = above == first - 1 and fits and (not wordy(first) or " " not in rows[above][0])
        if fits and wordy(above) and (heads or names_keys(above)):
            return above
    return first


def named(table: Table, header: Sequence[str | None], *, may_be_data: bool = False) -> Table:
    """The table under the given header, trimmed, with its type suffixes applied and removed."""
    limits.check(table.name, "columns", len(header), limits.COLUMNS)
    columns: list[pl.Series] = []
    roles: dict[str, str] = {}
    for number, (written, column) in enumerate(zip(header, table.frame, strict=True), 1):
        name = " ".join((written or "").split())
        if not name and column.null_count() == len(column):
            continue
        if len(name) <= _LONGEST_TYPED_NAME and (typed := _TYPED.fullmatch(name)):
            kind, name = typed["type"].lower(), typed["name"].strip() or typed["type"]
            if kind == "ignore":
                continue
            if name == typed["type"] and name in header:
                name = f"~{name}"
            if kind in _ROLES:
                roles.setdefault(_ROLES[kind], name)
            elif column.dtype == pl.String and typed["list"]:
                column = column.str.split(";")
            elif column.dtype == pl.String:
                column = as_declared(table, column.alias(name), kind)
        if not name and not columns:
            earlier = sum(is_saved_index(other or "") for other in header)
            name = f"{SAVED_INDEX}.{earlier}" if earlier else SAVED_INDEX
        columns.append(column.alias(name or f"column_{number}"))
    repeated = [name for name, n in Counter(c.name for c in columns).items() if n > 1]
    if repeated and may_be_data and not usual_endpoints([column.name for column in columns]):
        # The first edge of a list without a header, such as `1,2,1`.
        columns = [column.alias(f"column_{n}") for n, column in enumerate(columns, 1)]
    elif repeated:
        raise InputError(
            f"{table.name}: more than one column is called {listed(repeated)}; "
            "give the table a header row with a different name for each column"
        )
    return replace(table, frame=pl.DataFrame(columns), roles=roles)


def as_declared(table: Table, text: pl.Series, kind: str) -> pl.Series:
    """Text as the type that its file declares for it."""
    if kind in _BOOLEAN:
        truth = {"true": True, "false": False, "1": True, "0": False}
        values = text.str.to_lowercase().replace_strict(
            truth, default=None, return_dtype=pl.Boolean
        )
    elif kind in _WHOLE:
        values = text.str.strip_suffix(".0").cast(pl.Int64, strict=False)
    elif kind in _FRACTIONAL:
        dotted = text.str.replace(",", ".") if table.decimal_comma else text
        values = dotted.cast(pl.Float64, strict=False)
    else:
        return text
    missing = text.str.to_lowercase().is_in(GAPS)
    wrong = (values.is_null() & ~missing).arg_true()
    if len(wrong):
        raise table.error(
            wrong[0],
            f"{listed([text[wrong[0]]])} in column {text.name!r} is not the declared {kind}; "
            "correct the value or the type",
        )
    return values
