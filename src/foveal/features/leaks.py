"""Finding columns that predict the target nearly perfectly on their own."""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from foveal.features.encoder import FeatureEncoder
from foveal.features.targets import Targets
from foveal.features.values import Source, UnreadValuesWarning, column_of
from foveal.graph.arrays import Floats, Ints, Matrix
from foveal.graph.data import Data
from foveal.graph.graph import Graph

_FEWEST_ROWS = 20
_MOST_ROWS = 10_000
_MOST_MATRIX_COLUMNS = 256
_MOST_TARGETS = 32
_CLASS_LIMIT = 0.9
_AMOUNT_LIMIT = 0.95
# Not a usual seed: labels dealt by the same shuffle would come out sorted by class.
_SEED = 0x5EED_1EAC


def find_leaks(
    data: Data, targets: Targets, encoder: FeatureEncoder, labels: Floats, rows: Ints
) -> list[str]:
    """Judged on `rows` alone. `labels` has a column for each target, with NaN in the gaps."""
    # Shuffled, because in a file sorted by class any tied values would seem to agree.
    rows = np.random.default_rng(_SEED).permutation(np.sort(rows))[:_MOST_ROWS]
    if len(rows) < _FEWEST_ROWS:
        return []
    labels = labels[rows, :_MOST_TARGETS]
    amounts = targets.task == "regression"
    if amounts:
        labels = np.column_stack([_ranks(column) for column in labels.T])
    found = []
    for what, kind, block in _candidates(data, encoder, rows):
        if kind in ("text", "list"):
            scores = [0.0 if amounts else _word_score(block, column) for column in labels.T]
        else:
            order, keys = _sorted_keys(block, kind)
            alike = keys[1:] == keys[:-1] if kind == "category" else np.ones(len(rows) - 1, bool)
            scores = [_agreement(column[order], alike, amounts) for column in labels.T]
        if max(scores) >= (_AMOUNT_LIMIT if amounts else _CLASS_LIMIT):
            target = targets.names[int(np.argmax(scores))]
            fix = "remove it" if kind == "matrix" else "leave it out with --ignore"
            found.append(
                f"{what} alone predicts {target!r} almost perfectly. If it is not known before "
                f"the answer is, {fix}."
            )
    return found


def _candidates(
    data: Data, encoder: FeatureEncoder, rows: Ints
) -> Iterator[tuple[str, str, Matrix]]:
    """The name, kind and encoded values of each of the items' own features."""
    table = encoder.nodes if isinstance(data, Graph) else encoder.items
    for name, column in table.columns.items():
        if column.kind == "vector":
            continue
        series = column_of(data.table, name, data.origin)
        with warnings.catch_warnings(action="ignore", category=UnreadValuesWarning):
            block = column.encode(
                series[rows], Source(data.origin, lambda i: data.ids[int(rows[i])])
            )
        yield f"Column {name!r}", column.kind, block
    matrix = data.matrix if isinstance(data, Graph) else None
    if isinstance(matrix, np.ndarray) and matrix.shape[1] <= _MOST_MATRIX_COLUMNS:
        for number, values in enumerate(matrix[rows].T):
            yield f"Column {number} of the feature matrix", "matrix", values[:, None]


def _sorted_keys(block: Matrix, kind: str) -> tuple[Ints, Floats]:
    """The order that puts similar values side by side, and the values in that order."""
    if kind == "category":
        keys = block @ np.arange(1.0, block.shape[1] + 1)
    else:
        # The last column is a gap's flag, where there are gaps.
        is_gap = block[:, -1] == 1 if block.shape[1] % 2 == 0 else False
        keys = np.where(is_gap, np.inf, block[:, 0])
    order = np.argsort(keys, kind="stable")
    return order, keys[order]


def _agreement(labels: Floats, alike: np.ndarray, amounts: bool) -> float:
    """1 − the difference between adjacent rows' labels / that between random rows' labels.

    This is the leave-one-out score of a nearest-neighbour rule, so a column with many values
    gains nothing by memorising.
    """
    known = np.flatnonzero(~np.isnan(labels))
    breaks = np.concatenate([[0], np.cumsum(~alike)])[known]
    labels = labels[known]
    steps = np.diff(labels)[np.diff(breaks) == 0]
    if len(steps) < max(_FEWEST_ROWS / 2, len(labels) / 2):
        return 0.0
    if amounts:
        by_chance, seen = 2 * labels.var(), np.mean(steps**2)
    else:
        counts = np.unique(labels, return_counts=True)[1]
        # One or two odd rows are too easily set apart by luck.
        enough = len(labels) - counts.max() >= 5
        by_chance, seen = enough * (1 - ((counts / len(labels)) ** 2).sum()), np.mean(steps != 0)
    return float(1 - seen / by_chance) if by_chance else 0.0


def _word_score(block: Matrix, labels: Floats) -> float:
    """The squared correlation of each class with its most telling word, averaged over rows."""
    known = np.flatnonzero(~np.isnan(labels))
    _, classes, sizes = np.unique(labels[known], return_inverse=True, return_counts=True)
    count = len(known)
    if count < _FEWEST_ROWS or count - sizes.max() < 5:
        return 0.0
    holds = (block[known] > 0).astype(np.float64)
    members = sparse.csr_array((np.ones(count), (classes, np.arange(count))))
    class_share, word_share = sizes[:, None] / count, holds.sum(axis=0) / count
    covariance = (members @ holds).toarray() / count - class_share * word_share
    variances = class_share * (1 - class_share) * word_share * (1 - word_share)
    squares = covariance**2 / np.maximum(variances, 1e-12)
    return float(squares.max(axis=1, initial=0) @ sizes / count)


def _ranks(values: Floats) -> Floats:
    """Mean ranks, so that neither outliers nor a monotone change of units matter."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.where(np.isnan(values), np.nan, (np.cumsum(counts) - counts / 2)[which])
