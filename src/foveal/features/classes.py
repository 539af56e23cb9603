"""The classes of one target column: which rows have one, how they sort, and what matches them."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import polars as pl

from foveal.features.numbers import read_numbers
from foveal.features.spelling import (
    GAP_MARKS,
    GAPS,
    TRUTHS,
    are_truths,
    as_text,
    category_keys,
    is_textual,
    without_zero_decimals,
)
from foveal.graph.arrays import Bools, Ints

Value: TypeAlias = str | int | float | bool

UNLABELLED = -1
UNKNOWN_CLASS = -2

_NEGATIVES = {"no", "none", "false", "ok", "normal", "legit", "legitimate", "genuine", "healthy"}


def has_label(series: pl.Series) -> Bools:
    """False for gaps. "NA", "none" and the like are gaps only among numbers or yes and no."""
    if series.dtype.is_float():
        return series.is_not_nan().fill_null(False).to_numpy()
    if not is_textual(series):
        return series.is_not_null().to_numpy()
    text = series.cast(pl.String)
    distinct = text.drop_nulls().unique()
    filled, others = (
        distinct.filter(as_text(distinct, gaps).is_not_null()) for gaps in (GAP_MARKS, GAPS)
    )
    # Beside a single other value, the word is the second class: "none" and "yes", "-" and "1".
    are_gaps = len(others) not in (1, len(filled)) and _are_quantities(others)
    return text.is_in((others if are_gaps else filled).implode()).fill_null(False).to_numpy()


def _are_quantities(values: pl.Series) -> bool:
    return are_truths(category_keys(values).to_list()) or bool(read_numbers(values).readable.all())


def exact_keys(series: pl.Series) -> pl.Series:
    """The same text for 1, 1.0 and "1", and for "Fraud" and "fraud".

    Letter case still counts in one or two letters, as in the genotypes "AA" and "Aa".
    """
    text = without_zero_decimals(as_text(series, ("",)).str.normalize("NFKC"))
    text = text.str.replace_all(r"\s{2,}", " ")
    lower = text.str.to_lowercase()
    return lower.zip_with((lower.str.len_chars() > 2) | lower.is_in(["no", "ok"]), text)


def classes_in(labels: pl.Series) -> list[Value]:
    """The distinct labels in order, each in its commonest spelling. No comes before yes."""
    if labels.dtype == pl.Float32:
        labels = labels.cast(pl.String).cast(pl.Float64)  # 0.1, and not 0.10000000149
    if not (labels.dtype.is_integer() or labels.dtype.is_float() or labels.dtype == pl.Boolean):
        labels = as_text(labels, ())
    counts = labels.alias("value").value_counts().sort(["count", "value"], descending=[True, False])
    counts = counts.with_columns(key=exact_keys(counts["value"]))
    keys = category_keys(counts["value"], ())
    if are_truths(keys.to_list()):
        counts = counts.with_columns(key=keys.replace_strict(TRUTHS))
        return counts.unique("key", keep="first").sort("key")["value"].to_list()
    values = counts.unique("key", keep="first")["value"].sort()
    numbers = read_numbers(values)
    if numbers.readable.all():
        values = values[np.argsort(numbers.settled(bool(numbers.is_european)), kind="stable")]
    classes = values.to_list()
    if len(classes) == 2 and _is_positive(*(str(value).casefold() for value in classes)):
        classes.reverse()
    return classes


def _is_positive(name: str, other: str) -> bool:
    """Whether `name` is plainly the positive one: "fraud" beside "not fraud" or "ok"."""
    denials = {no + gap + name for no in ("not", "non", "no", "in", "un") for gap in ("", *" _-")}
    return other in denials | _NEGATIVES or name in ("+", "true", "yes")


def class_numbers(series: pl.Series, classes: Sequence[Value]) -> Ints:
    """Each value's position in `classes`, or `UNLABELLED` or `UNKNOWN_CLASS`."""
    is_plain = series.dtype.is_integer() or series.dtype in (pl.Float32, pl.Float64, pl.String)
    present, found = series.is_not_null().to_numpy(), np.full(len(series), UNLABELLED, np.int64)
    values = series.drop_nulls() if is_plain else as_text(series.drop_nulls(), ())
    if len(distinct := values.unique()):
        numbers = _match(as_text(distinct, ()), pl.Series(classes).cast(pl.String))
        found[present] = values.replace_strict(distinct, numbers, return_dtype=pl.Int64).to_numpy()
    return found


def _match(series: pl.Series, known: pl.Series) -> Ints:
    """By exact spelling, else by a looser one, else by meaning yes or no."""
    numbers = _look_up(exact_keys(series), exact_keys(known))
    if (numbers < 0).any():
        keys, known_keys = category_keys(series, ("",)), category_keys(known, ("",))
        numbers = np.where(numbers < 0, _look_up(keys, known_keys), numbers)
        if are_truths(known_keys.to_list()):
            truths = [one.replace_strict(TRUTHS, default=None) for one in (keys, known_keys)]
            numbers = np.where(numbers < 0, _look_up(*truths), numbers)
        gaps = ~has_label(series)
        if _are_quantities(known):
            gaps |= as_text(series, GAPS).is_null().to_numpy()
        numbers[(numbers < 0) & gaps] = UNLABELLED
    return numbers


def _look_up(keys: pl.Series, known: pl.Series) -> Ints:
    """A key that several classes share matches none of them."""
    single = np.flatnonzero(known.is_unique().to_numpy())
    found = keys.replace_strict(known[single], single, default=UNKNOWN_CLASS, return_dtype=pl.Int64)
    return found.to_numpy(writable=True)
