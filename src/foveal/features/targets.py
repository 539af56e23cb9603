"""What is to be predicted: the task, the classes, and the labels as arrays."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from foveal.errors import InputError, listed, unknown
from foveal.features.classes import UNKNOWN_CLASS, Value, class_numbers, classes_in, has_label
from foveal.features.lists import as_lists, flatten, separator_of
from foveal.features.spelling import TRUTHS, as_text, category_keys
from foveal.features.tasks import TASKS, infer_task
from foveal.features.values import NUMBERS, Source, column_of, find_column, require_plain_items
from foveal.graph.arrays import Bools, Floats, Ints
from foveal.graph.origin import Origin


def labelled(table: pl.DataFrame, columns: Sequence[str]) -> Bools:
    """The rows with a label in any of the columns.

    Empty values and what only programs write (NaN, NULL, N/A, ?) are never labels. "NA", "none",
    "unknown" and "-" are classes, unless the column's other values are numbers or yes and no.
    """
    found = [has_label(column_of(table, name, Origin())) for name in columns]
    return np.logical_or.reduce(found) if found else np.zeros(len(table), bool)


@dataclass(frozen=True)
class Targets:
    task: str
    """One of "binary", "multiclass", "multilabel" and "regression"."""
    columns: tuple[str, ...]
    names: tuple[str, ...]
    """A name for each thing predicted: the columns, or the labels in one column of lists."""
    classes: tuple[tuple[Value, ...], ...]
    """Each name's classes; of two, the second is the positive one. Empty for regression."""
    from_lists: bool = False
    decimal_comma: bool | None = None
    """How a regression target's numbers were written."""

    @classmethod
    def fit(
        cls,
        table: pl.DataFrame,
        columns: Sequence[str],
        rows: Ints | None = None,
        *,
        task: str | None = None,
        positive: Value | None = None,
        origin: Origin,
    ) -> Self:
        """Learns from `rows` alone. The task "classification" is inferred among the class tasks."""
        names = tuple(dict.fromkeys(find_column(table, name, origin) for name in columns))
        if not names:
            raise InputError(f"{origin.name}: name the column to predict with --target")
        labels = [_labels(table[name], rows, origin) for name in names]
        task, from_lists = infer_task(labels, _task_named(task), origin)
        if positive is not None and (from_lists or task in ("regression", "multiclass")):
            raise InputError(f"--positive needs a target of two classes, but the task is {task}")
        if task == "regression":
            decimal_comma = _decimal_comma([table[name] for name in names], origin)
            for name in names:
                NUMBERS.read_all(_only(table[name], rows), origin, decimal_comma)
            return cls(task, names, names, (), decimal_comma=decimal_comma)
        if from_lists:
            found = tuple(str(label) for label in classes_in(_items(labels[0])[1]))
            if not found:
                raise InputError(f"{origin.name}: every list in {names[0]!r} is empty; add labels")
            return cls(task, names, found, ((0, 1),) * len(found), from_lists=True)
        classes = [_classes(one, task, positive, origin) for one in labels]
        return cls(task, names, names, tuple(classes))

    def encode(self, table: pl.DataFrame, origin: Origin | None = None) -> Ints | Floats:
        """Class numbers, -1 if unlabelled and -2 for a class that the model does not know; or,
        for multilabel and regression, a column for each name with NaN in the gaps.
        """
        origin = origin or Origin()
        columns = [column_of(table, name, origin) for name in self.columns]
        if self.task == "regression":
            values = [NUMBERS.read_all(one, origin, self.decimal_comma) for one in columns]
            return np.column_stack(values)
        source = Source(origin)
        if self.from_lists:
            require_plain_items(columns[0], source)
            return self._encode_lists(columns[0])
        numbers = []
        for column, classes in zip(columns, self.classes, strict=True):
            source.require_plain(column, "one class")
            numbers.append(class_numbers(column, classes))
            if self.task == "multilabel" and (stray := numbers[-1] == UNKNOWN_CLASS).any():
                found = source.describe(column, stray)
                raise InputError(f"{found}; give one of {listed(classes)} or leave it empty")
        if self.task != "multilabel":
            return numbers[0]
        result = np.column_stack(numbers).astype(np.float32)
        result[result < 0] = np.nan
        return result

    def _encode_lists(self, column: pl.Series) -> Floats:
        """Labels that the model does not know have no column, and are passed over."""
        rows, items = _items(column, known=self.names)
        numbers = class_numbers(items, self.names)
        result = np.zeros((len(column), len(self.names)), np.float32)
        result[rows[numbers >= 0], numbers[numbers >= 0]] = 1
        result[~has_label(column)] = np.nan
        return result

    def describe(self) -> str:
        columns = listed(self.columns)
        if self.task == "regression":
            return f"regression of {columns}"
        if self.task == "multilabel":
            return f"multi-label classification: {len(self.names)} labels ({listed(self.names)})"
        classes = self.classes[0]
        if self.task == "binary":
            sides = f"{listed(classes[1:])} (positive) or {listed(classes[:1])}"
            return f"binary classification of {columns}: {sides}"
        return f"multi-class classification of {columns}: {len(classes)} classes"

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "columns": list(self.columns),
            "names": list(self.names),
            "classes": [list(classes) for classes in self.classes],
        }

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> Self:
        task, names = state["task"], tuple(map(str, state["names"]))
        classes = tuple(tuple(one) for one in state["classes"])
        if task not in TASKS or not names or len(classes) != len(names) * (task != "regression"):
            raise ValueError("the task, the names and the classes do not agree")
        columns = tuple(map(str, state["columns"]))
        return cls(task, columns, names, classes, state["from_lists"], state["decimal_comma"])


def _task_named(task: str | None) -> str | None:
    if task is None or task == "auto":
        return None
    name = re.sub(r"[-_ ]", "", task.lower())
    if name not in (*TASKS, "classification"):
        raise unknown("task", task, (*TASKS, "classification"))
    return name


def _labels(column: pl.Series, rows: Ints | None, origin: Origin) -> pl.Series:
    """The column's values in those of the rows that have one."""
    require_plain_items(column, Source(origin))
    values = column if rows is None else column[np.asarray(rows, np.int64)]
    values = values.filter(pl.Series(has_label(values)))
    if values.is_empty():
        where = "" if rows is None else " in the rows fitted on"
        raise InputError(
            f"{origin.name}: column {column.name!r} has no label{where}; fill some in, "
            "or choose another --target"
        )
    if values.dtype.is_float() and values.is_infinite().any():
        NUMBERS.read_all(_only(column, rows), origin)
    return values


def _only(column: pl.Series, rows: Ints | None) -> pl.Series:
    """The column with its other rows emptied, so that a message counts rows as the file does."""
    if rows is None:
        return column
    return column.set(pl.Series(~np.isin(np.arange(len(column)), rows)), None)


def _items(column: pl.Series, known: Sequence[str] = ()) -> tuple[Ints, pl.Series]:
    """The row of each label in a column of lists, and the labels."""
    separator = separator_of(column)
    if separator and any(separator in name for name in known):
        separator = next((mark for mark in ";|" if mark != separator), None)
    rows, items = flatten(as_lists(column, separator))
    filled = as_text(items, ("", "null")).is_not_null()
    return rows[filled.to_numpy()], items.filter(filled)


def _decimal_comma(columns: list[pl.Series], origin: Origin) -> bool | None:
    """How the file spells numbers, which is no knowledge of the held-out labels."""
    found = {NUMBERS.read(one).is_european for one in columns if one.dtype == pl.String} - {None}
    return found.pop() if len(found) == 1 else origin.decimal_comma


def _classes(
    labels: pl.Series, task: str, positive: Value | None, origin: Origin
) -> tuple[Value, ...]:
    classes = classes_in(labels)
    if task == "multilabel" and len(classes) == 1:
        classes = _both_truths(classes[0], labels) or classes
    column = f"{origin.name}: column {labels.name!r}"
    if len(classes) == 1:
        raise InputError(
            f"{column} has only the class {listed(classes)} in the rows fitted on; "
            "label some rows of another class (an empty value means unlabelled)"
        )
    if len(classes) > 2 and task != "multiclass":
        raise InputError(
            f"{column} has {len(classes)} classes ({listed(classes)}), but a {task} target has "
            "two; fit a multi-class column with a model of its own"
        )
    if positive is not None:
        number = class_numbers(pl.Series([str(positive)]), classes)[0]
        if number < 0:
            raise unknown("class", str(positive), map(str, classes), column)
        classes = [classes[1 - number], classes[number]]
    return tuple(classes)


def _both_truths(only: Value, labels: pl.Series) -> list[Value] | None:
    """No and yes in the manner of `only`: one rare label among many may be absent from a split."""
    if not isinstance(only, str):
        return [type(only)(0), type(only)(1)] if only in (0, 1) else None
    words, key = list(TRUTHS), category_keys(labels.head(1))[0]
    if key not in TRUTHS:
        return None
    other = words[words.index(key) ^ 1]
    return [other, only] if TRUTHS[key] else [only, other]
