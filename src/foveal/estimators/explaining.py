"""Explaining the items that a user names."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from torch import Tensor

from foveal.errors import InputError, listed
from foveal.estimators.encoding import Arranged
from foveal.estimators.explaining_writer import Writer
from foveal.estimators.fitted import Fitted
from foveal.graph.arrays import Bools, Ints
from foveal.graph.data import Data, readable
from foveal.reports.explanation import Explanation

_BLOCK = 32


def explain(
    fitted: Fitted, data: Data, items: Sequence[str] | None, known: Sequence[str] = ()
) -> Iterator[Explanation]:
    """An explanation for each item and target; for every item where `items` is None."""
    data = fitted.items_of(data)
    arranged, _ = fitted.arrange(data, known)
    return explain_rows(fitted, data, arranged, _rows_of(data, items))


def explain_rows(
    fitted: Fitted, data: Data, arranged: Arranged, rows: Ints
) -> Iterator[Explanation]:
    """As `explain`, for the user's row numbers."""
    is_read, rows = readable(data), np.asarray(rows, np.int64)
    positions = arranged.positions(rows)
    scores = _scores(fitted, arranged, positions[is_read[rows]], is_read[arranged.order])
    labels, writer = fitted.labels, Writer(fitted, data, arranged)
    for row, position in zip(rows.tolist(), positions.tolist(), strict=True):
        if not is_read[row]:
            yield from (writer.blank(row, target) for target in range(len(labels.targets.names)))
            continue
        own = next(scores)
        expected = labels.expected(own[None])
        for target, decided in enumerate(labels.decide(expected)):
            yield writer.write(position, target, own.double().numpy(), expected, decided)


def _scores(
    fitted: Fitted, arranged: Arranged, positions: Ints, is_read: Bools
) -> Iterator[Tensor]:
    # A float's last digits depend on its batch, so an item is always scored beside the same ones.
    blocks = (np.unique(positions // _BLOCK)[:, None] * _BLOCK + np.arange(_BLOCK)).ravel()
    blocks = blocks[blocks < len(is_read)]
    scored = np.where(is_read[blocks], blocks, is_read.argmax())
    scores = fitted.model.predict(arranged.inputs, scored, _BLOCK)
    yield from (scores[place] for place in np.searchsorted(blocks, positions))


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
