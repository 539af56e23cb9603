"""Any column, in any role, ends in finite numbers or an `InputError`."""

import contextlib
import json
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from features.builders import dense, fitted, graph_of

from foveal.errors import InputError
from foveal.features.summary import summarise

POOLS = [
    ["1", "2,5", "1.234", "1e999", "-inf", "$", "(", "NA", "9" * 400, "٣"],
    ["2024-01-31", "31/12/99", "0000-00-00", "9999-12-31 24:00", "Mai 2020", "12:61"],
    ["[", "[]", "[1, 2]", '["a",', "{}", "[nan]", "[0.5]", "a;;b", ";", "|"],
    ["the cat sat", "the dog sat down", "!!! ??? ...", "é", "\x00", "yes"],
    [0.0, -0.0, 1.0, 1e308, -1e308, 5e-324, np.inf, np.nan],
    [0, 1, 2**63 - 1, -(2**63)],
    [True, False],
    [date(1, 1, 1), date(2024, 2, 29)],
    [datetime(1969, 12, 31, 23), datetime(2200, 1, 1)],
    [time(1), time(23, 59)],
    [timedelta(0), timedelta(days=-400)],
    [Decimal("1.10"), Decimal("-7.25")],
    [[1.5, np.nan], [], [None, 2.0], [np.inf, 1e300]],
    [["a"], [], [None], ["", "b"]],
    [[True], [False, True]],
    [b"\xff", b"a"],
    [{"a": 1}, {"a": 2}],
]


def odd_column(random, pool):
    chosen = pl.Series(pool).extend_constant(None, 1).sample(3, seed=int(random.integers(1e9)))
    return chosen[random.integers(0, 3, random.choice([1, 4, 30]))]


@pytest.mark.filterwarnings("ignore::foveal.features.values.UnreadValuesWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("number", range(len(POOLS)))
def test_odd_columns(number):
    random = np.random.default_rng(number)
    for _ in range(2):
        column = odd_column(random, POOLS[number])
        first = graph_of({"x": column}, use=("x",) * random.integers(2))
        later = graph_of({"x": odd_column(random, POOLS[random.integers(len(POOLS))])})
        with contextlib.suppress(InputError):
            encoder = fitted(first, range((len(first) + 1) // 2))
            for graph in (first, later):
                x = dense(encoder, graph)
                assert x.shape == (len(graph), encoder.width) and np.isfinite(x).all()
        both = graph_of(
            {"x": column, "y": np.arange(len(column)) % 2}, edges=[(0, len(column) - 1)]
        )
        for target in "xy":
            with contextlib.suppress(InputError):
                json.dumps(summarise(both, [target]), allow_nan=False)
