"""Inferring the task from the labels."""

import re

import numpy as np
import polars as pl

from foveal.errors import InputError, listed
from foveal.features.classes import classes_in, exact_keys
from foveal.features.kinds import are_serial_numbers
from foveal.features.lists import looks_like_lists, separator_of
from foveal.features.numbers import read_numbers
from foveal.features.spelling import as_text, is_declared_category, is_list, matches
from foveal.graph.origin import Origin

TASKS = ("binary", "multiclass", "multilabel", "regression")

# Whole numbers are classes up to this many values, or any number under a name that says so.
_MOST_NUMBERED_CLASSES = 20
_CLASS_NAME = re.compile(r"class|label|categor|type|community|cluster", re.IGNORECASE)
_ENOUGH_LABELS = 20
# Squared errors of larger ones overflow.
_LARGEST_AMOUNT = 1e150


def infer_task(labels: list[pl.Series], asked: str | None, origin: Origin) -> tuple[str, bool]:
    """The task for these columns of labels, and whether the labels come as lists."""
    if len(labels) == 1 and _holds_lists(labels[0], asked):
        if asked not in (None, "classification", "multilabel"):
            raise InputError(
                f"{origin.name}: column {labels[0].name!r} holds lists, which a {asked} task "
                "cannot predict; give one value a row, or use --task multilabel"
            )
        return "multilabel", True
    if lists := [one.name for one in labels if is_list(one)]:
        raise InputError(
            f"{origin.name}: a column of lists ({listed(lists)}) must be the only target"
        )

    if asked == "regression" or (asked is None and _are_amounts(labels)):
        for one in labels:
            _check_amounts(one, origin, inferred=asked is None)
        return "regression", False
    for one in labels:
        _check_classes(one, origin)
    if len(labels) > 1:
        if asked in ("binary", "multiclass"):
            raise InputError(
                f"a {asked} task has one target, but {len(labels)} are named; fit a model for "
                "each, or use --task multilabel for columns of two classes"
            )
        return "multilabel", False
    if asked in (None, "classification"):
        return ("binary" if len(classes_in(labels[0])) <= 2 else "multiclass"), False
    return str(asked), False


def _holds_lists(labels: pl.Series, asked: str | None) -> bool:
    if is_list(labels):
        return True
    if labels.dtype != pl.String or asked in ("binary", "multiclass", "regression"):
        return False
    if asked == "multilabel":
        return len(classes_in(labels)) > 2 or separator_of(labels) is not None
    return read_numbers(labels).readable.mean() < 0.95 and looks_like_lists(labels)


def _are_amounts(labels: list[pl.Series]) -> bool:
    """Whether the targets are quantities, and not classes that happen to be numbered."""
    if any(is_declared_category(one) or one.dtype == pl.Boolean for one in labels):
        return False
    readings = [read_numbers(one) for one in labels]
    if any(one.readable.mean() <= 0.5 for one in readings):
        return False
    columns = [one.settled(bool(one.is_european))[one.readable] for one in readings]
    distinct = [np.unique(column) for column in columns]
    if all(len(values) <= 2 for values in distinct):
        return False
    if len(labels) > 1 or (distinct[0] != distinct[0].round()).any() or np.isinf(distinct[0]).any():
        return True
    if labels[0].dtype == pl.String and matches(as_text(labels[0]), r"^0[0-9]+$").any():
        return False
    count = len(distinct[0])
    recur = len(columns[0]) >= 2 * count
    if _CLASS_NAME.search(labels[0].name) and np.ptp(distinct[0]) < 2 * count:
        return not recur and count > _MOST_NUMBERED_CLASSES
    return count > _MOST_NUMBERED_CLASSES or not (recur or np.ptp(distinct[0]) < count)


def _check_amounts(labels: pl.Series, origin: Origin, *, inferred: bool) -> None:
    readings = read_numbers(labels)
    values = readings.settled(bool(readings.is_european))
    column = f"{origin.name}: column {labels.name!r}"
    if not readings.readable.any():
        raise InputError(
            f"{column} holds no numbers ({listed(labels.head(3))}), so it cannot be a regression "
            "target; use --task classification"
        )
    if (np.abs(values) > _LARGEST_AMOUNT).any():
        raise InputError(f"{column} has a value beyond ±{_LARGEST_AMOUNT:g}; correct or rescale it")
    if len(values) > 1 and (values == values[0]).all():
        raise InputError(
            f"{column} is {values[0]:g} in all rows fitted on; choose another --target"
        )
    if inferred and not (values % 1).any() and are_serial_numbers(values):
        raise InputError(
            f"{column} looks like an id; choose another --target, or insist with --task regression"
        )


def _check_classes(labels: pl.Series, origin: Origin) -> None:
    distinct = exact_keys(labels.unique()).n_unique()
    if len(labels) >= _ENOUGH_LABELS and distinct > 0.8 * len(labels):
        numeric = read_numbers(labels).readable.all()
        fix = "use --task regression" if numeric else "choose another --target"
        raise InputError(
            f"{origin.name}: column {labels.name!r} has {distinct:,} different values in "
            f"{len(labels):,} rows, like an id or a measurement and unlike classes; {fix}"
        )
