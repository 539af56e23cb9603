"""Explaining the items that a user names."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from foveal.errors import InputError, listed
from foveal.estimators.explaining_writer import Writer
from foveal.estimators.fitted import Fitted
from foveal.graph.arrays import Ints
from foveal.graph.data import Data, readable
from foveal.reports.explanation import Explanation


def explain(
    fitted: Fitted, data: Data, items: Sequence[str] | None, known: Sequence[str] = ()
) -> Iterator[Explanation]:
    """An explanation for each item and target; for every item where `items` is None."""
    data = fitted.items_of(data)
    arranged, _ = fitted.arrange(data, known)
    rows, is_read, writer = _rows_of(data, items), readable(data), Writer(fitted, data, arranged)
    return (
        writer.write(position, target) if is_read[row] else writer.blank(row, target)
        for row, position in zip(rows.tolist(), arranged.positions(rows).tolist(), strict=True)
        for target in range(len(fitted.labels.targets.names))
    )


def _rows_of(data: Data, items: Sequence[str] | None) -> Ints:
    ids = data.ids[: data.origin.items or len(data)]
    if items is None:
        return np.arange(len(ids))
    wanted = pl.Series([str(item) for item in items], dtype=pl.String)
    found: dict[str, list[int]] = {}
    for row in ids.is_in(wanted.implode()).arg_true():
        found.setdefault(ids[row], []).append(row)
    if missing := [item for item in wanted if item not in found]:
        raise InputError(
            f"{data.origin.name} has no item {listed(missing)}; name items by their ids, "
            f"such as {listed(ids, 3)}"
        )
    return np.array([row for item in wanted for row in found[item]], np.int64)
