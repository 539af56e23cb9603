"""Deciding what kind of thing a column holds."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from foveal.errors import listed
from foveal.features.column_names import is_saved_index
from foveal.features.dates import is_dated, read_dates
from foveal.features.lists import flatten, looks_like_lists, words_of
from foveal.features.numbers import read_numbers
from foveal.features.spelling import (
    GAPS,
    Readings,
    are_truths,
    as_text,
    category_keys,
    has_plain_values,
    is_declared_category,
    is_list,
    matches,
)
from foveal.features.vectors import holds_measurements
from foveal.graph.arrays import Floats

_CODE_NAME = re.compile(r"(^|[\W_])(id|uid|uuid|guid|key|zip|zipcode|postcode|code)$")
# With fewer rows, it is no sign of anything that all values differ.
_ENOUGH_ROWS = 10
_FEW_VALUES = 12
_MANY_VALUES = 100


class Verdict(NamedTuple):
    kind: str
    remark: str = ""
    """What the user should be told; it follows the column's name."""


_ID = Verdict("id", "is left out: it looks like an id; keep it with --use")


def decide_kind(values: pl.Series, *, forced: bool = False) -> Verdict:
    """The kind of a column. A `forced` one is never an id or a constant."""
    if not has_plain_values(values.head(0).explode() if is_list(values) else values):
        return Verdict("ignored", f"is left out: {values.dtype} values cannot be encoded")
    if values.null_count() == len(values):
        return Verdict("constant", "is left out: it is empty in the rows fitted on")
    if not forced and _is_constant(values):
        return Verdict("constant", "is left out: it is the same in all rows fitted on")
    if is_list(values):
        return _list_kind(values)
    if is_dated(values):
        return Verdict("date")
    if is_saved_index(values.name) and not forced and matches(as_text(values), r"^[0-9]+$").all():
        return Verdict("id", "is left out: it is a data frame's index; keep it with --use")
    if is_declared_category(values):
        return Verdict("category")
    return _plain_kind(values, forced)


def _is_constant(values: pl.Series) -> bool:
    distinct = values.unique()
    if is_list(values) or len(distinct) > _MANY_VALUES:
        return len(distinct) == 1
    return category_keys(distinct).n_unique() == 1


def _list_kind(values: pl.Series) -> Verdict:
    return Verdict("vector" if holds_measurements(values) else "list")


def _plain_kind(values: pl.Series, forced: bool) -> Verdict:
    distinct = values.unique()
    if len(distinct) <= _MANY_VALUES:
        keys = category_keys(distinct, GAPS).drop_nulls().unique().to_list()
        if not keys:
            return Verdict("category")
        if are_truths(keys):
            return Verdict("boolean")
    numbers = read_numbers(values)
    all_numbers = (numbers.readable == numbers.present).all()
    if not all_numbers:
        if _nearly_all(read_dates(values), but_not=numbers):
            return Verdict("date")
        if looks_like_lists(values) and not _nearly_all(numbers, share=0.95):
            return _list_kind(values)
    if all_numbers or _nearly_all(numbers):
        return Verdict("number") if forced else _number_kind(values, numbers)
    return _text_kind(values, numbers, forced)


def _nearly_all(readings: Readings, share: float = 0.9, but_not: Readings | None = None) -> bool:
    """Whether the values that cannot be read are slips, and not levels such as "4+"."""
    readable = readings.readable if but_not is None else readings.readable & ~but_not.readable
    good, count = int(readable.sum()), int(readings.present.sum())
    if 2 * good <= count:
        return False
    if good >= share * count or good == count - 1:
        return True
    return share <= 0.9 and len(np.unique(readings.settled(False)[readable])) > _FEW_VALUES


def _number_kind(values: pl.Series, readings: Readings) -> Verdict:
    numbers = readings.settled(bool(readings.is_european))
    if values.dtype == pl.String and (remark := _mixed_units(values, numbers)):
        return Verdict("number", remark)
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers) or (numbers % 1).any():
        return Verdict("number")
    padded = values.dtype == pl.String and matches(as_text(values), r"^0[0-9]{2,}$").any()
    if padded or _has_code_name(values.name):
        keys = category_keys(values).drop_nulls()
        if _hardly_repeats(keys):
            return _ID
        sign = "leading zeros" if padded else "name"
        return Verdict("category", f"is a category, going by its {sign}; --use makes it a number")
    return _ID if are_serial_numbers(numbers) else Verdict("number")


def _mixed_units(text: pl.Series, numbers: Floats) -> str:
    currencies = text.str.extract(r"(\p{Sc}|\b[A-Z]{3}\b)").filter(np.isfinite(numbers))
    if len(found := currencies.drop_nulls().unique().sort()) > 1:
        return f"mixes the currencies {listed(found)}, which are not converted"
    percent = matches(text, "%")
    if percent.any() and (np.abs(numbers[~percent]) > 1).any():
        return "has % on only some values: 12% is read as 0.12, and 12 as 12"
    return ""


def _has_code_name(name: str) -> bool:
    parted = re.sub(r"(?<=[a-z])(?=I[dD]$)", "_", name.strip())
    return bool(_CODE_NAME.search(parted.lower()))


def are_serial_numbers(numbers: Floats) -> bool:
    """Whether whole numbers never repeat, though measurements this close together would."""
    count = len(numbers)
    if count < _ENOUGH_ROWS or len(np.unique(numbers)) < count:
        return False
    expected_repeats = count * (count - 1) / 2 / (np.ptp(numbers) + 1)
    # Times a minute or more apart do not repeat either, and are worth keeping.
    return bool(expected_repeats > 8 and np.ptp(numbers) < 50 * count)


def _hardly_repeats(keys: pl.Series) -> bool:
    return len(keys) >= _ENOUGH_ROWS and keys.n_unique() > 0.9 * len(keys)


def _text_kind(values: pl.Series, numbers: Readings, forced: bool) -> Verdict:
    keys = category_keys(values).drop_nulls()
    distinct = keys.unique()
    varied = len(distinct) > min(len(keys) / 2, _MANY_VALUES)
    with_units = matches(distinct, r"^[-+<>~]?[0-9][0-9.,]* ?[^0-9]{1,8}$").mean() > 0.9
    remark = ""
    if with_units and len(distinct) > _FEW_VALUES:
        remark = f"; if it holds numbers, write them bare, not as {listed([distinct.min()])}"
    elif 2 * numbers.readable.sum() > numbers.present.sum():
        strays = values.filter(pl.Series(numbers.present & ~numbers.readable)).unique().sort()
        remark = f", not a number, because of {listed(strays)}"
    elif varied and _is_prose(distinct, hardly_repeats=_hardly_repeats(keys)):
        return Verdict("text")
    if _hardly_repeats(keys) and not forced:
        return Verdict("id", _ID.remark + (remark if with_units else ""))
    return Verdict("category", remark and f"is a category{remark}")


def _is_prose(distinct: pl.Series, *, hardly_repeats: bool) -> bool:
    """Whether values have several words, some of them shared. Two do where no category is left."""
    sample = distinct.sort().gather_every(max(len(distinct) // 5000, 1))
    lengths = sample.str.count_matches(r"\S*\p{L}\S*")
    unspaced = matches(sample, r"[\p{Han}\p{Hiragana}\p{Katakana}]{4}").mean() > 0.5
    if not unspaced and lengths.to_numpy().mean() < (1.5 if hardly_repeats else 3):
        return False
    return flatten(words_of(sample).list.unique())[1].is_duplicated().any()
