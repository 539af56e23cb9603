"""Dates and times as people and spreadsheets write them."""

import numpy as np
import polars as pl

from foveal.features.spelling import Readings, as_text, floats_of, matches
from foveal.graph.arrays import Floats

DAY = 86_400.0

_MONTHS = (
    "january jan januar janvier janv",
    "february feb februar février févr",
    "march mar märz mär mrz mars",
    "april apr avril avr",
    "may mai",
    "june jun juni juin",
    "july jul juli juillet juil",
    "august aug août",
    "september sep sept septembre",
    "october oct oktober okt octobre",
    "november nov novembre",
    "december dec dezember dez décembre déc",
)
_MONTH_NUMBERS = {name: str(n) for n, names in enumerate(_MONTHS, 1) for name in names.split()}
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]*\s+"
_CLOCK = (
    r"(?:t|,?\s+(?:at )?)(?<hour>[0-9]{1,2}):(?<minute>[0-5][0-9])"
    r"(?::(?<second>[0-6][0-9](?:[.,][0-9]+)?))?\s*(?:(?<half>[ap])\.?m\.?)?\s*(?:z|utc|gmt)?"
    r"(?:(?<sign>[-+])(?<zone_hour>[0-9]{2}):?(?<zone_minute>[0-9]{2})?)?(?:\[[^\]]+\])?$"
)
_YEAR = r"(?<year>[0-9]{4}|[0-9]{2})"
_DAY = r"(?<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_NAME = r"(?<month>[a-zäéû]{3,9})"
_GAP = r"[-/.,\s]+"
_ONE_MEANING = (
    r"^(?<year>[0-9]{4})[-/.](?<month>[0-9]{1,2}|[a-z]{3,9})[-/.](?<day>[0-9]{1,2})$",
    r"^(?<year>(?:19|20)[0-9]{2})(?<month>[0-9]{2})(?<day>[0-9]{2})$",
    r"^(?<year>(?:19|20)[0-9]{2})[-/](?<month>[0-9]{2})(?<day>)$",
    rf"^{_DAY}{_GAP}{_NAME}{_GAP}{_YEAR}$",
    rf"^{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}$",
    rf"^{_NAME}{_GAP}(?<year>[0-9]{{4}})(?<day>)$",
)
_MONTH_FIRST = rf"^(?<month>[0-9]{{1,2}})[-/.] ?(?<day>[0-9]{{1,2}})[-/.] ?{_YEAR}$"
_DAY_FIRST = rf"^(?<day>[0-9]{{1,2}})[-/.] ?(?<month>[0-9]{{1,2}})[-/.] ?{_YEAR}$"
_VERSION = r"^(?:[0-9]\.[0-9]+|[0-9]+\.[0-9])\.[0-9]{2}$"


def is_dated(series: pl.Series) -> bool:
    return series.dtype in (pl.Date, pl.Datetime)


def read_dates(series: pl.Series) -> Readings:
    """The column as seconds since 1970. A time without a zone counts as UTC."""
    if is_dated(series):
        return Readings.certain(floats_of(series.dt.epoch("ms")) / 1000)
    text = as_text(series)
    rows = np.flatnonzero(matches(text, r"^.{0,24}[0-9]{2}.{0,60}$"))
    readings = np.full((3, len(text)), np.nan)
    if len(rows):
        readings[:, rows] = _read_stamps(text[rows])
    return Readings(readings[0], readings[1], readings[2], text.is_not_null().to_numpy())


def _read_stamps(text: pl.Series) -> Floats:
    stamps = text.str.to_lowercase().str.replace(_WEEKDAY, "")
    clock, days = _seconds_into_day(stamps), stamps.str.replace(_CLOCK, "")

    # Far fewer days than rows are distinct.
    distinct = days.unique()
    which = days.replace_strict(distinct, np.arange(len(distinct)), return_dtype=pl.Int64)
    return _read_days(distinct)[:, which.to_numpy()] + clock


def _read_days(days: pl.Series) -> Floats:
    """Each day's start with the month first, with the day first, and as presumed."""
    days = days.set(pl.Series(matches(days, _VERSION)), None)
    certain = np.fmax.reduce([_midnights(days, pattern) for pattern in _ONE_MEANING])
    american = np.fmax(certain, _midnights(days, _MONTH_FIRST))
    european = np.fmax(certain, _midnights(days, _DAY_FIRST))
    # Those who write dates with full stops put the day first.
    return np.stack([american, european, np.where(matches(days, r"\."), european, np.nan)])


def _midnights(days: pl.Series, pattern: str) -> Floats:
    parts = days.str.extract_groups(pattern).struct.unnest()
    year = pl.col("year").cast(pl.Int32)
    century = pl.when(pl.col("year").str.len_chars() == 4).then(0).when(year < 69).then(2000)
    month = pl.col("month").replace(_MONTH_NUMBERS)
    iso = pl.format(
        "{}-{}-{}", year + century.otherwise(1900), month, pl.col("day").replace("", "1")
    )
    dates = parts.select(iso.str.to_date("%Y-%m-%d", strict=False)).to_series()
    return floats_of(dates.dt.epoch("s"))


def _seconds_into_day(stamps: pl.Series) -> Floats:
    """0 where there is no time of day, NaN where there is an impossible one."""
    parts = stamps.str.extract_groups(_CLOCK).struct.unnest()
    hour, minute, second, zone_hour, zone_minute = (
        np.nan_to_num(floats_of(parts[name].str.replace(",", ".")))
        for name in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    in_halves = parts["half"].is_not_null().to_numpy()
    possible = hour <= np.where(in_halves, 12, 24)
    hour = np.where(in_halves, hour % 12 + 12 * matches(parts["half"], "p"), hour)
    zone = np.where(matches(parts["sign"], "-"), -1, 1) * (3600 * zone_hour + 60 * zone_minute)
    return np.where(possible, 3600 * hour + 60 * minute + second - zone, np.nan)
