"""Telling which text columns can be kept as numbers, since no later use could tell them apart."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from foveal.features.numbers import POINT_MAY_GROUP
from foveal.features.spelling import GAP_MARKS

_GAPS = (*GAP_MARKS, "na")
# With more values than this, and fractions among them, a column holds no classes.
_MOST_CLASSES = 100


@dataclass(eq=False)
class Spelling:
    """What the pieces of one column have shown so far."""

    numeric: bool = True
    whole: bool = True
    """Whether all are written as an integer is printed, without leading zeros or a plus."""
    as_printed: bool = True
    """The same for floats."""
    fractions: bool = False
    gap_words: bool = False
    doubtful_point: bool = False
    sure_point: bool = False
    values: set[float] = field(default_factory=set)
    """The first few distinct ones."""

    @property
    def are_measurements(self) -> bool:
        return self.fractions and len(self.values) > _MOST_CLASSES

    @property
    def is_reversible(self) -> bool:
        """Whether the column is kept as numbers that print as its text."""
        return self.dtype is not None and (self.whole or self.as_printed)

    @property
    def dtype(self) -> type[pl.DataType] | None:
        """The type to keep the column as; None to leave it as it is."""
        # Beside a single value, `NA` is the second class.
        if not self.numeric or len(self.values) < 1 + self.gap_words:
            return None
        if self.whole:
            return pl.Int64
        if self.doubtful_point and not self.sure_point:
            return None
        return pl.Float64 if self.as_printed or self.are_measurements else None

    def take_in(self, piece: pl.Series) -> pl.Series:
        """The piece as numbers if the column now looks like them, and else as it is."""
        self.numeric &= piece.dtype == pl.String
        if not self.numeric:
            return piece
        text, numbers = piece, piece.cast(pl.Float64, strict=False)
        if numbers.null_count() > text.null_count() or not numbers.is_finite().all():
            gaps = ~numbers.is_finite().fill_null(False)
            self.numeric = bool(text.filter(gaps).str.to_lowercase().is_in(_GAPS).all())
            if not self.numeric:
                return piece
            text, numbers, self.gap_words = text.set(gaps, None), numbers.set(gaps, None), True
        if not (self.are_measurements and self.sure_point):
            self._study(text, numbers)
        if self.dtype is None:
            return piece
        return text.cast(pl.Int64) if self.whole else numbers

    def settled(self, piece: pl.Series) -> pl.Series:
        """What `take_in` returned, in the type that all the pieces call for."""
        if self.dtype is None or piece.dtype == self.dtype:
            return piece
        numbers = piece.cast(self.dtype, strict=False)
        return numbers if self.whole else numbers.fill_nan(None)

    def _study(self, text: pl.Series, numbers: pl.Series) -> None:
        if len(self.values) <= _MOST_CLASSES:
            self.values.update(numbers.drop_nulls().unique().head(_MOST_CLASSES + 1))
        if self.whole and _prints_as(text.cast(pl.Int64, strict=False), text):
            self.as_printed &= not text.count()
            return
        self.whole = False
        self.fractions = self.fractions or bool((numbers % 1 != 0).any())
        if not self.sure_point:
            pointed = text.filter(text.str.contains(".", literal=True))
            self.doubtful_point |= len(pointed) > 0
            self.sure_point = not pointed.str.contains(POINT_MAY_GROUP).all()
        self.as_printed = (
            self.as_printed and not self.are_measurements and _prints_as(numbers, text)
        )

    def narrowed(self, column: pl.Series) -> pl.Series:
        """The whole column, in 32 bits if it was text and those lose nothing."""
        if self.dtype is None:
            return column
        narrow = column.cast(pl.Int32 if self.whole else pl.Float32, strict=False)
        same = narrow.cast(column.dtype).equals(column)
        if same and self.is_reversible and not self.whole:
            rows = column.arg_unique()
            same = _prints_as(narrow[rows], column[rows].cast(pl.String))
        return narrow if same else column


def kept_as_text(names: Iterable[str]) -> dict[str, Spelling]:
    return {name: Spelling(numeric=False) for name in names}


def _prints_as(numbers: pl.Series, text: pl.Series) -> bool:
    return numbers.cast(pl.String).equals(text)
