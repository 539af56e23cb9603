"""Lists, whether typed or written as `["a", "b"]`, `{a,b}` or `a;b`, and the words of a text."""

import numpy as np
import polars as pl

from foveal.features.spelling import GAP_MARKS, GAP_SIGNS, as_text, is_list, matches
from foveal.graph.arrays import Ints

_BRACKETED = r"(?s)^(?:\[.*\]|\{[^:]*\})$"
_QUOTED_OR_BARE = r""""(?:[^"\\]|\\.)*"|'[^']*'|[^,;\s][^,;]*"""
_SEPARATORS = (";", "|", ",")
# Chinese and Japanese have no spaces, so each character counts as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = rf"[{_UNSPACED}]|[\w--{_UNSPACED}]{{2,}}"


def separator_of(series: pl.Series) -> str | None:
    """The commonest of the marks that part a list's items."""
    if is_list(series):
        return None
    text = as_text(series)
    counts = {mark: int(text.str.contains(mark, literal=True).sum()) for mark in _SEPARATORS}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def looks_like_lists(series: pl.Series) -> bool:
    """Whether values are bracketed, or are made of fewer parts than there are values.

    "Lyon, France" and "Graz, Austria" are two values of four parts, and so not lists.
    """
    if is_list(series):
        return True
    values = as_text(series).drop_nulls().unique()
    if len(values) and matches(values, _BRACKETED).mean() > 0.9:
        return True
    separator = separator_of(values)
    if separator is None:
        return False
    _, items = flatten(as_lists(values, separator))
    distinct = items.n_unique()
    words = items.str.count_matches(r"\S+").to_numpy()
    recur = distinct < len(values) or (separator != "," and 2 * distinct <= len(items))
    return recur and words.mean() <= 3


def as_lists(series: pl.Series, separator: str | None) -> pl.Series:
    """A column of lists, null for a gap. Items keep their type if they had one."""
    if is_list(series):
        return series.arr.to_list() if isinstance(series.dtype, pl.Array) else series
    text = pl.col("text")
    inside = text.str.slice(1, text.str.len_chars().cast(pl.Int64).sub(2).clip(0))
    # NumPy prints an array with spaces alone between its numbers.
    spaced = inside.str.contains(r"^[-+0-9.e\s]*$")
    unquoted = pl.element().str.strip_chars().str.replace(r"""(?s)^["'](.*)["']$""", "${1}")
    bracketed = (
        pl.when(spaced)
        .then(inside.str.extract_all(r"\S+"))
        .otherwise(inside.str.extract_all(_QUOTED_OR_BARE).list.eval(unquoted))
    )
    parted = text.str.split(separator or ";")
    lists = pl.when(text.str.contains(_BRACKETED)).then(bracketed).otherwise(parted)
    frame = as_text(series, GAP_MARKS + GAP_SIGNS).to_frame("text")
    return frame.select(lists.alias(series.name)).to_series()


def words_of(series: pl.Series) -> pl.Series:
    """Each text as a list of lower-case words."""
    return as_text(series).str.normalize("NFKC").str.to_lowercase().str.extract_all(_WORD)


def flatten(lists: pl.Series) -> tuple[Ints, pl.Series]:
    """The row of each item, and the items end to end."""
    sizes = lists.list.len().fill_null(0).to_numpy().astype(np.int64)
    items = lists.filter(pl.Series(sizes > 0)).explode()
    return np.repeat(np.arange(len(lists)), sizes), items
