"""Matching a column's name whatever its letter case and stray spaces."""

from collections.abc import Sequence

from foveal.errors import InputError, listed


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
