"""Turning data into a table a chunk at a time, so that a long file needs no more memory."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

    from foveal.graph.data import Data


def tables_of(
    chunks: "Iterable[Data]", work: "Callable[[Data], pl.DataFrame]"
) -> "Iterator[pl.DataFrame]":
    """`work` on each chunk. The warnings come at the end, and speak of the whole file."""
    from foveal.estimators.drift import DriftWarning
    from foveal.graph.data import readable

    told: dict[tuple[type, str, int], list[Warning | str]] = {}
    rows: Counter[str] = Counter()
    remaining = iter(chunks)
    while True:
        with warnings.catch_warnings(record=True) as caught:
            if (data := next(remaining, None)) is None:
                break
            table = work(data)
        earlier = set(told)
        for one in caught:
            if (kind := (one.category, one.filename, one.lineno)) not in earlier:
                told.setdefault(kind, []).append(one.message)
        drifts = any(one.category is DriftWarning for one in caught)
        rows.update(
            all=len(table), drifting=drifts * len(table), unread=int((~readable(data)).sum())
        )
        yield table
    for (category, *_), messages in told.items():
        # One stretch of a sorted file may differ from the whole.
        if category is not DriftWarning or 2 * rows["drifting"] > rows["all"]:
            for message in messages:
                warnings.warn(message, stacklevel=2)
    if rows["unread"]:
        warnings.warn(
            f"{rows['unread']:,} of {rows['all']:,} molecules cannot be read; their rows are "
            "empty, with the reason in the column 'error'",
            stacklevel=2,
        )
