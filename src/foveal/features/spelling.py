"""Values as text: the spellings of gaps, of yes and no, and of one category."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from foveal.graph.arrays import Bools, Floats

# Only programs write these, and only for a gap.
GAP_MARKS = (
    "", "nan", "nat", "null", "(null)", "<na>", "n/a", "#n/a", "#na", "\\n", "?",
    "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
    "#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nombre!", "#n/d", "#¡valor!", "#¡div/0!",
)  # fmt: skip
# These are gaps among numbers, but may name a class.
GAP_SIGNS = ("na", "n.a.", "-", "--", "–", "—", ".")
GAP_WORDS = ("none", "nil", "missing", "unknown", "undefined")
GAPS = GAP_MARKS + GAP_SIGNS + GAP_WORDS

_NO_AND_YES = (
    ("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"), ("off", "on"),
    ("falsch", "wahr"), ("nein", "ja"), ("faux", "vrai"), ("non", "oui"), ("falso", "verdadero"),
)  # fmt: skip
TRUTHS = {word: truth for pair in _NO_AND_YES for truth, word in enumerate(pair)}


def is_list(series: pl.Series) -> bool:
    return isinstance(series.dtype, pl.List | pl.Array)


def is_declared_category(series: pl.Series) -> bool:
    return isinstance(series.dtype, pl.Categorical | pl.Enum)


def is_textual(series: pl.Series) -> bool:
    return series.dtype == pl.String or is_declared_category(series)


def has_plain_values(series: pl.Series) -> bool:
    """Whether each value is a number, a date or text, and not a list, a record or bytes."""
    return not series.dtype.is_nested() and series.dtype not in (pl.Object, pl.Binary)


def as_text(series: pl.Series, gaps: tuple[str, ...] = GAPS) -> pl.Series:
    """Trimmed text, null where the value is spelled as one of `gaps`."""
    if series.dtype == pl.Duration:
        series = series.dt.total_microseconds() / 1e6
    text = series.cast(pl.String).str.strip_chars()
    return text.set(text.str.to_lowercase().is_in(gaps).fill_null(False), None)


def without_zero_decimals(text: pl.Series) -> pl.Series:
    """1.0 as 1: data frames turn whole numbers into floats as soon as one is missing."""
    return text.str.replace(r"^(-?[0-9]+)(?:\.0+|,00?)$", "${1}")


def category_keys(series: pl.Series, gaps: tuple[str, ...] = GAP_MARKS + GAP_SIGNS) -> pl.Series:
    """One spelling for each value, whatever its type, letter case, spacing or leading zeros."""
    text = as_text(series, gaps).str.normalize("NFKC").str.to_lowercase()
    text = without_zero_decimals(text.str.replace_all(r"\s{2,}|[^\S ]", " "))
    return text.str.replace(r"^0+([0-9]+)$", "${1}")


def are_truths(keys: list[str]) -> bool:
    """Whether these distinct category keys all say yes or no. N beside F is an element."""
    found = set(keys)
    return found <= TRUTHS.keys() and not (found & {"n", "y"} and found & {"f", "t"})


@dataclass(frozen=True)
class Readings:
    """A column read in two ways, with NaN where a way fails.

    The American way has decimal points and the month first; the European way has decimal commas
    and the day first.
    """

    american: Floats
    european: Floats
    presumed: Floats
    """What a value with two meanings is safely taken for without evidence, else NaN."""
    present: Bools
    """False for a gap."""

    @classmethod
    def certain(cls, values: Floats) -> "Readings":
        return cls(values, values, values, ~np.isnan(values))

    @property
    def readable(self) -> Bools:
        return ~(np.isnan(self.american) & np.isnan(self.european))

    @property
    def is_european(self) -> bool | None:
        """What the values with just one meaning say; None if nothing, or both."""
        american, european = ~np.isnan(self.american), ~np.isnan(self.european)
        for_american, for_european = (american & ~european).any(), (european & ~american).any()
        return None if for_american == for_european else bool(for_european)

    def settled(self, *hints: bool | None) -> Floats:
        """The values, those with two meanings read by the first hint that is not None."""
        is_european = first_known(*hints)
        chosen = {None: self.presumed, False: self.american, True: self.european}[is_european]
        differ = (self.american < self.european) | (self.american > self.european)
        return np.where(differ, chosen, np.fmax(self.american, self.european))


def first_known(*hints: bool | None) -> bool | None:
    return next((hint for hint in hints if hint is not None), None)


def floats_of(series: pl.Series) -> Floats:
    """A writable float64 array, with NaN for nulls and for text that is no plain number."""
    return series.cast(pl.Float64, strict=False).fill_null(np.nan).to_numpy(writable=True)


def matches(text: pl.Series, pattern: str) -> Bools:
    return text.str.contains(pattern).fill_null(False).to_numpy()
