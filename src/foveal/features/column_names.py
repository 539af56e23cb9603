"""Columns' names, which match whatever their letter case and stray spaces."""

import re
from collections.abc import Sequence

from foveal.errors import InputError, listed

SAVED_INDEX = "Unnamed: 0"
"""What pandas calls a first column without a name, which is how it and R save a frame's index."""
_SAVED_INDEX = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_\d+__")


def is_saved_index(name: str) -> bool:
    return _SAVED_INDEX.fullmatch(name) is not None


def column_key(name: str) -> str:
    return " ".join(name.split()).casefold()


def match(name: str, columns: Sequence[str], where: str) -> str | None:
    """The table's own spelling of a column's name, if it has that column."""
    if name in columns:
        return name
    found = [column for column in columns if column_key(column) == column_key(name)]
    if len(found) > 1:
        raise InputError(f"{where}: {name!r} could be any of {listed(found)}; rename one")
    return found[0] if found else None
