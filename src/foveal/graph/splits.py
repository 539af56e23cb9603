"""Ways to divide items into training, validation and test parts.

Each takes one value an item and gives positions among those items.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from foveal.graph.arrays import Floats, Ints
from foveal.graph.origin import Split

Shares: TypeAlias = tuple[float, float, float]
# With ten folds this gives 80/10/10.
_WITHIN_FOLD = (8.0, 1.0, 0.0)


def stratified_split(strata: Ints, shares: Shares, rng: np.random.Generator) -> Split:
    """At random, with each stratum spread over the parts. Its first item always trains."""
    shuffled = rng.permutation(len(strata))
    grouped = shuffled[np.argsort(strata[shuffled], kind="stable")]
    _, starts, sizes = np.unique(strata[grouped], return_index=True, return_counts=True)
    ranks = np.arange(len(strata)) - np.repeat(starts, sizes)
    quantiles = np.where(ranks == 0, 0, (ranks + rng.random(len(ranks))) / np.repeat(sizes, sizes))
    ordered = grouped[np.argsort(quantiles, kind="stable")]
    return _cut(ordered, np.maximum(_cuts(len(strata), shares), len(sizes)))


def time_split(times: Floats, shares: Shares) -> Split:
    """The earliest items train and the latest test. Items of one moment stay together."""
    return _cut_between_runs(times, shares)


def group_split(groups: Ints, shares: Shares, rng: np.random.Generator) -> Split:
    """Whole groups at random. `groups` are numbers from 0."""
    return _cut_between_runs(rng.permutation(groups.max() + 1)[groups], shares)


def balanced_split(groups: Ints, shares: Shares, rng: np.random.Generator) -> Split:
    """As `group_split`, but a group that would fill half of a held-out part trains instead."""
    sizes = np.bincount(groups)
    large = sizes > len(groups) * min(share for share in shares if share) / sum(shares) / 2
    order = np.lexsort([rng.permutation(len(sizes)), -sizes * large])
    return _cut_between_runs(np.argsort(order)[groups], shares)


def stratified_folds(strata: Ints, count: int, rng: np.random.Generator) -> list[Split]:
    """Each stratum is dealt out to the folds' test parts in turn."""
    shuffled = rng.permutation(len(strata))
    folds = np.argsort(shuffled[np.argsort(strata[shuffled], kind="stable")]) % count

    def split(rest: Ints) -> Split:
        parts = stratified_split(strata[rest], _WITHIN_FOLD, rng)
        if len(parts.val):
            return parts
        return _cut(rng.permutation(len(rest)), np.array([len(rest) - 1, len(rest)]))

    return _folds(folds, count, split)


def group_folds(groups: Ints, count: int, rng: np.random.Generator) -> list[Split]:
    """Whole groups: from the largest down, each joins the test part that is smallest so far."""
    sizes = np.bincount(groups)
    folds, filled = np.zeros(len(sizes), np.int64), np.zeros(count, np.int64)
    for group in np.lexsort([rng.permutation(len(sizes)), -sizes]):
        folds[group] = filled.argmin()
        filled[folds[group]] += sizes[group]

    return _folds(
        folds[groups], count, lambda rest: balanced_split(groups[rest], _WITHIN_FOLD, rng)
    )


def _folds(folds: Ints, count: int, split: Callable[[Ints], Split]) -> list[Split]:
    splits = []
    for fold in range(count):
        rest = np.flatnonzero(folds != fold)
        train, val, _ = split(rest)
        splits.append(Split(rest[train], rest[val], np.flatnonzero(folds == fold)))
    return splits


def _cut_between_runs(keys: np.ndarray, shares: Shares) -> Split:
    ordered = np.argsort(keys, kind="stable")
    ends = np.cumsum(np.unique(keys, return_counts=True)[1])
    first, second = (int(np.abs(ends - cut).argmin()) for cut in _cuts(len(keys), shares))
    # Uneven runs must not leave a part empty while there are runs to spare.
    wants_val, wants_test = int(shares[1] > 0), int(shares[2] > 0)
    first = max(0, min(first, len(ends) - 1 - wants_val - wants_test))
    second = max(first, min(max(second, first + wants_val), len(ends) - 1 - wants_test))
    return _cut(ordered, ends[[first, second]])


def _cuts(count: int, shares: Shares) -> Ints:
    return np.rint(np.cumsum(shares[:2]) / sum(shares) * count).astype(np.int64)


def _cut(ordered: Ints, cuts: Ints) -> Split:
    return Split(*(np.sort(part) for part in np.split(ordered, cuts)))
