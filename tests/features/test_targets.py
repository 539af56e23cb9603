import json

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from foveal.errors import InputError
from foveal.features.targets import Targets, labelled
from foveal.graph.origin import Origin

nan = np.nan


def fit(values, rows=None, **options):
    table = pl.DataFrame(values if isinstance(values, dict) else {"y": values})
    targets = Targets.fit(table, table.columns, rows, origin=Origin(name="t.csv"), **options)
    return Targets.from_json(json.loads(json.dumps(targets.to_json(), allow_nan=False)))


def encode(targets, values):
    return targets.encode(pl.DataFrame({"Y ": values})).tolist()


@pytest.mark.parametrize(
    ("values", "task", "classes"),
    [
        ([True, False, None], "binary", (False, True)),
        ([1.0, 0.0, nan], "binary", (0.0, 1.0)),
        (["1", "-1"], "binary", ("-1", "1")),
        (["YES", "no", "YES", "Yes", "Y", "NA"], "binary", ("no", "YES")),
        (["fraud", "not fraud"], "binary", ("not fraud", "fraud")),
        (["active", "inactive"], "binary", ("inactive", "active")),
        (["Café", "cafe\u0301", "Café", "tea"], "binary", ("Café", "tea")),
        (["fraud", "OK"], "binary", ("OK", "fraud")),
        (["+", "-"], "binary", ("-", "+")),
        (["10", "9", "2", "2.0", "2", "NA"] * 3, "multiclass", ("2", "9", "10")),
        ([2, 0, 1], "multiclass", (0, 1, 2)),
        (["EU", "NA", "AS", "NULL"], "multiclass", ("AS", "EU", "NA")),
        (["1.1", "1.10", "x", "y", "z"], "multiclass", ("1.1", "1.10", "x", "y", "z")),
        (["Arts, Film", "Law", "Sport"], "multiclass", ("Arts, Film", "Law", "Sport")),
    ],
)
def test_classes_keep_their_type_and_spelling(values, task, classes):
    targets = fit(values)
    assert (targets.task, repr(targets.classes)) == (task, repr((classes,)))


def test_numbers_are_amounts_or_classes():
    forty = list(range(40)) * 3
    assert fit([0.5, 1.5, 2.5]).task == fit(forty).task == fit([310, 95, 7]).task == "regression"
    assert fit({"label": forty}).task == fit(forty, task="classification").task == "multiclass"
    assert fit(pl.Series(map(str, forty), dtype=pl.Categorical)).task == "multiclass"
    assert fit([0, 1], task="Multi-Class").task == "multiclass"
    assert fit([0, 1], task="regression").classes == ()


def test_class_numbers_whatever_the_type():
    assert encode(fit([0, 1, 2]), ["2", "1.0", None, "NA", "7"]) == [2, 1, -1, -1, -2]
    assert encode(fit(["no", "yes"]), [True, False, None]) == [1, 0, -1]
    assert encode(fit([False, True]), ["TRUE", "0", "maybe", "-"]) == [1, 0, -2, -1]
    assert encode(fit(["a", "A", "cat"]), ["A", "a", "CAT", "none"]) == [0, 1, 2, -2]
    assert encode(fit(["EU", "NA"]), ["NA", None]) == [1, -1]


def test_only_the_given_rows_are_learned_from():
    targets = fit(["a", "b", "c"], np.array([0, 1]))
    assert (targets.task, encode(targets, ["c"])) == ("binary", [-2])


def test_the_positive_class():
    assert fit([0, 1], positive="0").classes == ((1, 0),)
    assert fit(["ham", "spam"], positive="HAM").describe().endswith("'ham' (positive) or 'spam'")


def test_which_rows_are_labelled():
    table = pl.DataFrame(
        {
            "score": ["1", "2", "NA", "none", None],
            "region": ["EU", "AS", "NA", "N/A", " "],
            "value": [nan, None, None, 1.0, None],
        }
    )
    assert labelled(table, ["score"]).tolist() == [True, True, False, False, False]
    assert labelled(table, ["Region"]).tolist() == [True, True, True, False, False]
    assert labelled(table, ["score", "value"]).tolist() == [True, True, False, True, False]


def test_regression_keeps_the_units():
    table = {"a": ["1,5", "1.200", None], "b": [3, 4, 5]}
    targets = fit(table)
    assert_array_equal(targets.encode(pl.DataFrame(table)), [[1.5, 3], [1200, 4], [nan, 5]])
    assert targets.encode(pl.DataFrame(table)[[1]]).tolist() == [[1200, 4]]
    with pytest.raises(InputError, match=r"'high' \(data row 2\)"):
        encode(fit([0.5, 1.5, 2.5]), ["1", "high"])


def test_labels_in_several_columns():
    table = {"a": ["yes", "no", None], "b": [0, 0, None], "c": ["x", "y", "x"]}
    targets = fit(table)
    assert targets.classes == (("no", "yes"), (0, 1), ("x", "y"))
    assert_array_equal(targets.encode(pl.DataFrame(table)), [[1, 0, 0], [0, 0, 1], [nan, nan, 0]])
    with pytest.raises(InputError, match="column 'b' has '2'"):
        targets.encode(pl.DataFrame(table | {"b": [0, 1, 2]}))


@pytest.mark.parametrize(
    "values",
    [
        [["b", "a"], ["a"], ["b"], [], None],
        ['["b", "a"]', '["a"]', '["b"]', "[]", None],
        ["b; a", "a", "b", "[]", None],
    ],
)
def test_labels_in_lists(values):
    targets = fit(values)
    assert (targets.task, targets.names) == ("multilabel", ("a", "b"))
    assert_array_equal(encode(targets, values), [[1, 1], [1, 0], [0, 1], [0, 0], [nan, nan]])
    assert encode(targets, ["b|new"]) == [[0, 1]]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["a", "a", None], {}, "only the class 'a'"),
        ([None, "NA"], {}, "has no label"),
        ([f"u{i}" for i in range(30)], {}, "like an id"),
        (list(range(99)), {}, "looks like an id"),
        ([i / 7 for i in range(30)], {"task": "classification"}, "--task regression"),
        ({"a": list("xyz"), "b": list("xyx")}, {}, "'a' has 3 classes"),
        (list("xyz"), {"task": "binary"}, "has 3 classes"),
        (list("xyz"), {"task": "regression"}, "holds no numbers"),
        (list("xyz"), {"positive": "x"}, "two classes"),
        (list("xy"), {"positive": "z"}, "no class 'z'"),
        (list("xy"), {"task": "regresion"}, "did you mean 'regression'"),
        ([["a"], ["b"]], {"task": "binary"}, "holds lists"),
        ([{"a": 1}], {}, "Struct"),
    ],
)
def test_refusals(values, options, message):
    with pytest.raises(InputError, match=message):
        fit(values, **options)
