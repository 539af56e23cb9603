"""Encoders of the columns whose values are looked up: categories, lists and text."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from scipy import sparse

from foveal.features.columns import Sample
from foveal.features.lists import as_lists, flatten, separator_of, words_of
from foveal.features.spelling import GAP_WORDS, category_keys, is_list
from foveal.features.values import Source, require_plain_items
from foveal.graph.arrays import Ints, owners_of

# Up to this many levels all are kept; beyond it, only those that occur twice.
_FEW_LEVELS = 32
_GAP = ""


def _commonest(keys: pl.Series, most: int, *, keep_few: bool = True) -> pl.DataFrame:
    """The keys worth a column, in sorted order, with their counts."""
    counts = keys.drop_nulls().alias("key").value_counts()
    recurring = counts.filter(pl.col("count") > 1)
    if not recurring.is_empty() and not (keep_few and len(counts) <= _FEW_LEVELS):
        counts = recurring
    return counts.sort(["count", "key"], descending=[True, False]).head(most).sort("key")


def _positions(keys: pl.Series, levels: list[str]) -> Ints:
    """Each key's position in `levels`, or -1."""
    known = keys.cast(pl.Enum(levels), strict=False).to_physical()
    return known.cast(pl.Int64).fill_null(-1).to_numpy(writable=True)


def _counts(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    known = columns >= 0
    ones = np.ones(known.sum(), np.float32)
    return sparse.csr_array((ones, (rows[known], columns[known])), shape=shape)


def _stored_levels(stored: Any) -> list[str]:
    if not isinstance(stored, list) or not all(isinstance(level, str) for level in stored):
        raise TypeError("levels must be a list of texts")
    if len(set(stored)) < len(stored):
        raise ValueError("levels must be distinct")
    return stored


@dataclass(frozen=True)
class CategoryEncoder:
    """A 0/1 column for each level. A gap is a level too."""

    kind: ClassVar[str] = "category"
    mostly_zeros: ClassVar[bool] = True

    levels: list[str]
    has_other: bool
    """Whether rare levels share a last column, which unseen ones then join."""

    @classmethod
    def fit(cls, sample: Sample) -> Self:
        keys = category_keys(sample.values).fill_null(_GAP)
        counts = _commonest(keys, sample.most_levels)
        return cls(counts["key"].to_list(), bool(counts["count"].sum() < len(keys)))

    @property
    def width(self) -> int:
        return len(self.levels) + self.has_other

    def names(self, column: str) -> list[str]:
        names = [f"{column}={level}" if level else f"{column} is empty" for level in self.levels]
        return names + [f"{column}=(other)"] * self.has_other

    def encode(self, series: pl.Series, source: Source) -> sparse.csr_array:
        source.require_plain(series, "one category")
        gaps = [word for word in GAP_WORDS if word not in self.levels]
        keys = category_keys(series).fill_null(_GAP)
        columns = _positions(keys.set(keys.is_in(gaps), _GAP), self.levels)
        if self.has_other:
            columns[columns < 0] = len(self.levels)
        return _counts(np.arange(len(series)), columns, (len(series), self.width))

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> Self:
        return cls(_stored_levels(state["levels"]), bool(state["has_other"]))


@dataclass(frozen=True)
class ListEncoder:
    """A 0/1 column for each item, and last the logarithm of one more than the list's length."""

    kind: ClassVar[str] = "list"
    mostly_zeros: ClassVar[bool] = True

    levels: list[str]
    separator: str | None

    @classmethod
    def fit(cls, sample: Sample) -> Self:
        separator = separator_of(sample.values)
        _, items = flatten(as_lists(sample.values, separator))
        return cls(_commonest(category_keys(items), sample.most_levels)["key"].to_list(), separator)

    @property
    def width(self) -> int:
        return len(self.levels) + 1

    def names(self, column: str) -> list[str]:
        return [*(f"{column} has {level}" for level in self.levels), f"length of {column}"]

    def encode(self, series: pl.Series, source: Source) -> sparse.csr_array:
        require_plain_items(series, source)
        separator = source.once(series, "separator", lambda: self._separator_in(series))
        rows, items = flatten(as_lists(series, separator))
        keys = category_keys(items)
        held = _counts(rows, _positions(keys, self.levels), (len(series), len(self.levels)))
        held.data[:] = 1
        sizes = np.bincount(rows[keys.is_not_null().to_numpy()], minlength=len(series))
        return sparse.hstack([held, sparse.csr_array(np.log1p(sizes)[:, None])], format="csr")

    def _separator_in(self, series: pl.Series) -> str | None:
        """Another file may use another mark, but never one that occurs inside known items."""
        found = separator_of(series)
        if is_list(series) or found is None or any(found in level for level in self.levels):
            return self.separator
        return found

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> Self:
        separator = state["separator"]
        return cls(_stored_levels(state["levels"]), None if separator is None else str(separator))


@dataclass(frozen=True)
class TextEncoder:
    """TF-IDF: (1 + log count) × (1 + log((1 + texts) / (1 + texts with the word))), unit length."""

    kind: ClassVar[str] = "text"
    mostly_zeros: ClassVar[bool] = True

    words: list[str]
    weights: list[float]

    @classmethod
    def fit(cls, sample: Sample) -> Self:
        _, words = flatten(words_of(sample.values).list.unique())
        counts = _commonest(words, sample.most_levels, keep_few=False)
        weights = 1 + np.log((1 + len(sample.rows)) / (1 + counts["count"].to_numpy()))
        return cls(counts["key"].to_list(), weights.round(6).tolist())

    @property
    def width(self) -> int:
        return len(self.words)

    def names(self, column: str) -> list[str]:
        return [f"{column} has {word}" for word in self.words]

    def encode(self, series: pl.Series, source: Source) -> sparse.csr_array:
        source.require_plain(series, "text")
        rows, words = flatten(words_of(series))
        result = _counts(rows, _positions(words, self.words), (len(series), self.width))
        values = (1 + np.log(result.data)) * np.array(self.weights)[result.indices]
        owners = owners_of(result.indptr)
        result.data[:] = values / np.sqrt(np.bincount(owners, values**2))[owners]
        return result

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> Self:
        words, weights = _stored_levels(state["words"]), [float(w) for w in state["weights"]]
        if len(words) != len(weights):
            raise ValueError("each word needs a weight")
        return cls(words, weights)
