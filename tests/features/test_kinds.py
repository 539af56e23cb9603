import numpy as np
import polars as pl
import pytest

from foveal.features.kinds import decide_kind

RANDOM = np.random.default_rng(0)
WORDS = ["late", "parcel", "refund", "card", "lost", "thanks"]
CITIES = ["Lyon, France", "Graz, Austria", "Nice, France"]


@pytest.mark.parametrize(
    ("kind", "name", "values"),
    [
        ("number", "x", ["1", "2", "3", "NA"] * 9),
        ("number", "x", ["1,5", "2,5", "1,2", "2,1", "5,1"] * 9),
        ("number", "x", ["1,500", "2,500", "12,100.5"] * 9),
        ("number", "x", [*"123" * 9, "tree"]),
        ("number", "paid", RANDOM.permutation(10**6)[:100]),
        ("number", "at", 1_700_000_000 + 3600 * np.arange(2000)),
        ("boolean", "x", ["Yes", "no", "N/A"] * 9),
        ("boolean", "x", [0.0, 1.0, np.nan] * 9),
        ("category", "element", ["N", "F"] * 9),
        ("category", "sex", ["M", "F"] * 9),
        ("category", "x", ["1", "2", "3", "4+"] * 9),
        ("category", "x", ["02134", "10001", "94110"] * 9),
        ("category", "merchantId", [11, 12, 13] * 9),
        ("category", "x", pl.Series(list("123") * 9, dtype=pl.Categorical)),
        ("category", "x", CITIES * 9),
        ("category", "x", ["x", None] * 9),
        ("category", "version", ["1.2.10", "1.3.11", "2.1.12"] * 9),
        ("date", "x", ["2024-01-05", "2024-02-01", None] * 9),
        ("text", "x", [" ".join(RANDOM.choice(WORDS, 5)) for _ in range(40)]),
        ("text", "x", [f"card lost on day {i}, refund asked on day {i + 1}" for i in range(40)]),
        ("text", "x", ["".join(RANDOM.choice(list("包裹退款丢失谢"), 8)) for _ in range(40)]),
        ("list", "x", ["a;b", "b", "a", "c;a"] * 9),
        ("list", "x", ["1,2", "3", "1,2,3", "2,3"] * 9),
        ("list", "x", ['["a", "b"]', "[]"] * 9),
        ("list", "x", [[1, 5], [2, 7]] * 9),
        ("vector", "x", ["[0.5 1.5]", "[1.5 2. ]"] * 9),
        ("vector", "x", [[0, 0, 1], [1, 0, 0]] * 9),
        ("id", "x", [f"user{i}@example.com" for i in range(40)]),
        ("id", "row", RANDOM.permutation(1000)[:300]),
        ("id", "account_id", RANDOM.permutation(10**6)[:40]),
        ("constant", "x", ["1", "1.0", " 1"] * 9),
        ("constant", "x", [None, "NULL"] * 9),
        ("constant", "x", [np.nan] * 9),
        ("ignored", "x", [{"a": 1}, {"a": 2}]),
        ("ignored", "x", [[[1]], [[2]]]),
    ],
)  # fmt: skip
def test_kinds(kind, name, values):
    assert decide_kind(pl.Series(name, values)).kind == kind


def test_numbers_that_become_a_category_say_why():
    assert "because of '4+'" in decide_kind(pl.Series(["1", "2", "3", "4+"] * 9)).remark
    assert "'0 kg'" in decide_kind(pl.Series([f"{i % 20} kg" for i in range(60)])).remark
    assert "'0 kg'" in decide_kind(pl.Series([f"{i} kg" for i in range(60)])).remark


def test_mixed_units_are_pointed_out():
    assert "currencies '$', '€'" in decide_kind(pl.Series(["$5", "7 €", "3"])).remark
    assert "only some values" in decide_kind(pl.Series(["5%", "7%", "3"])).remark
    assert decide_kind(pl.Series(["5%", "7%", "0", "NAN"])).remark == ""


def test_a_forced_column_is_kept():
    assert decide_kind(pl.Series(np.arange(99)), forced=True).kind == "number"
    assert decide_kind(pl.Series([f"u{i}" for i in range(99)]), forced=True).kind == "category"
    assert decide_kind(pl.Series([5, 5]), forced=True).kind == "number"
