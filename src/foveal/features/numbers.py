"""Numbers as people and spreadsheets write them."""

import numpy as np
import polars as pl

from foveal.features.spelling import Readings, as_text, floats_of, matches
from foveal.graph.arrays import Floats

_PLAIN_SIGNS = dict(zip("−–－＋．，％０１２３４５６７８９", "---+.,%0123456789", strict=True))
_CURRENCY = r"(?:(?:US|R|A|C|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|kr\.?|zł)"
_DECORATED = rf"^[-+('\s]*(?:{_CURRENCY})?[-+(\s]*[.,]?[0-9][-+0-9.,'’\seE%)]*(?:{_CURRENCY})?\)?$"
POINT_MAY_GROUP = r"^[-+]?[1-9][0-9]{0,2}\.[0-9]{3}$"
_CLOCK = r"^([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?$"


def read_numbers(series: pl.Series) -> Readings:
    """The column as numbers. Durations and times of day are seconds; 12% is 0.12."""
    if series.dtype.is_numeric() or series.dtype == pl.Boolean:
        return Readings.certain(floats_of(series))
    text = as_text(series).str.replace_many(_PLAIN_SIGNS)
    american = floats_of(text)
    european = np.where(matches(text, r"\."), np.nan, american)
    presumed = american.copy()

    odd = np.flatnonzero(np.isnan(american) | matches(text, POINT_MAY_GROUP))
    present = text.is_not_null().to_numpy()
    odd = odd[matches(text[odd], "[0-9]")]
    if not len(odd):
        return Readings(american, european, presumed, present)

    decorated = odd[matches(text[odd], _DECORATED)]
    bare, factor = _undecorated(text[decorated])
    american[decorated] = _with_marks(bare, decimal=r"\.", group=",") * factor
    european[decorated] = _with_marks(bare, decimal=",", group=r"\.") * factor
    # Programs everywhere write 1.234 for a fraction, while 1,234 could be either.
    presumed[decorated] = np.where(matches(bare, ","), np.nan, american[decorated])

    clocks = odd[matches(text[odd], _CLOCK)]
    hours, minutes, seconds = (
        np.nan_to_num(floats_of(text[clocks].str.extract(_CLOCK, part))) for part in (1, 2, 3)
    )
    american[clocks] = european[clocks] = 3600 * hours + 60 * minutes + seconds
    return Readings(american, european, presumed, present)


def _undecorated(text: pl.Series) -> tuple[pl.Series, Floats]:
    """The text without currency, percent or accountants' minus, and the factor they stood for."""
    text = text.str.replace(_CURRENCY, "").str.strip_chars().str.strip_prefix("'")
    factor = np.where(matches(text, "%$"), 0.01, 1.0)
    text = text.str.strip_suffix("%").str.strip_chars()
    text = text.str.replace(r"^\(\s*(.*?)\s*\)$", "-${1}").str.replace(r"^(.*[0-9])-$", "-${1}")
    return text.str.replace(r"^([-+])\s+", "${1}"), factor


def _with_marks(text: pl.Series, *, decimal: str, group: str) -> Floats:
    """The numbers that are well formed with these decimal and thousands marks."""
    mark = rf"[{group}\s'’]"
    in_threes = rf"[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+"
    in_lakhs = rf"[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}" if group == "," else in_threes
    pattern = rf"^[-+]?(?:{in_threes}|{in_lakhs}|[0-9]*)(?:{decimal}[0-9]*)?(?:[eE][-+]?[0-9]+)?$"
    values = floats_of(text.str.replace_all(mark, "").str.replace(decimal, "."))
    return np.where(matches(text, pattern), values, np.nan)
