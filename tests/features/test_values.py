from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

from foveal.errors import InputError
from foveal.features.values import as_numbers, as_times, find_column
from foveal.graph.origin import Origin

FILE = Origin(name="nodes.csv")


def seconds(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("1e3", 1000), (" +7 ", 7), (".5", 0.5), ("−2.5", -2.5), ("1.234", 1.234),
        ("0,125", 0.125), ("1,5", 1.5), ("1,5E-3", 0.0015), ("1,234.5", 1234.5),
        ("1.234,5", 1234.5), ("1 234,5", 1234.5), ("1\u202f234", 1234), ("1'234.5", 1234.5),
        ("1,234,567", 1234567), ("1.234.567", 1234567), ("12,34,567", 1234567),
        ("12%", 0.12), ("12,5 %", 0.125), ("$1,200.50", 1200.5), ("-$3", -3), ("$-3", -3),
        ("3,50 €", 3.5), ("EUR 4", 4), ("(1,200.50)", -1200.5), ("($5)", -5), ("12.5-", -12.5),
        ("01:30", 5400), ("NA", np.nan), ("#N/A", np.nan), ("\\N", np.nan), ("-", np.nan),
        ("１２．５", 12.5), ("None", np.nan), (None, np.nan),
    ],
)  # fmt: skip
@pytest.mark.filterwarnings("ignore:.*--decimal comma")
def test_spellings_of_numbers(written, meant):
    assert_allclose(as_numbers(pl.Series([written], dtype=pl.String), FILE), [meant])


@pytest.mark.parametrize("written", ["12 kg", "1,2,3", "1.2.3", "3-4", "1 2", "1O", "(5", "--5"])
def test_what_is_no_number_is_named(written):
    with pytest.raises(InputError) as error:
        as_numbers(pl.Series("size", ["1", written]), FILE)
    assert f"nodes.csv: column 'size' has {written!r} (data row 2)" in str(error.value)


def test_the_column_and_then_the_file_settle_an_ambiguous_mark():
    def first(values, decimal_comma=None):
        return as_numbers(pl.Series(values), Origin(decimal_comma=decimal_comma))[0]

    assert first(["1.234", "0,5"]) == first(["1.234"], True) == 1234
    assert first(["1,234", "0.5"]) == first(["1,234"], False) == 1234
    assert first(["1,234", "0,5"]) == first(["1.234", "0.5"], True) == 1.234
    with pytest.raises(InputError, match="thousands or decimals"):
        first(["1,234", "17"])


def test_typed_numbers():
    values = [Decimal("1.25"), True, timedelta(minutes=2), time(0, 1, 30), None]
    found = [as_numbers(pl.Series([value]), FILE)[0] for value in values]
    assert_allclose(found, [1.25, 1, 120, 90, np.nan])
    with pytest.raises(InputError, match="finite"):
        as_numbers(pl.Series([1.0, np.inf]), FILE)
    with pytest.raises(InputError, match="a number in each row"):
        as_numbers(pl.Series([[1.0]]), FILE)


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-15", "2024/3/15", "15/03/2024", "3/15/2024", "3/15/24", "15.03.2024", "15-03-2024",
        "15 March 2024", "15-Mar-24", "Mar 15, 2024", "Friday, March 15th, 2024",
        "2024-03-15 00:00:00.000", "2024-03-15T00:00:00Z", "2024-03-15T05:30:00+05:30",
        "2024-03-14 19:00:00-05", "3/15/2024 12:00 AM", date(2024, 3, 15), datetime(2024, 3, 15),
    ],
)  # fmt: skip
def test_spellings_of_one_day(written):
    assert as_times(pl.Series([written]), FILE).tolist() == [seconds(2024, 3, 15)]


def test_times_of_day_zones_and_plain_numbers():
    text = pl.Series(["3/15/2024 1:05:09 PM", "3/15/2024 12:30 pm", "NaT"])
    meant = [seconds(2024, 3, 15, 13, 5, 9), seconds(2024, 3, 15, 12, 30), np.nan]
    assert_allclose(as_times(text, FILE), meant, rtol=0)
    zoned = pl.Series([datetime(2024, 1, 1, 1)]).dt.replace_time_zone("Europe/Berlin")
    assert as_times(zoned, FILE).tolist() == [seconds(2024, 1, 1)]
    assert as_times(pl.Series(["2019", "7"]), FILE).tolist() == [2019, 7]


def test_day_and_month_are_never_guessed():
    assert as_times(pl.Series(["01/02/2024", "13/02/2024"]), FILE)[0] == seconds(2024, 2, 1)
    assert as_times(pl.Series(["01/02/2024", "02/13/2024"]), FILE)[0] == seconds(2024, 1, 2)
    for values in (["01/02/2024"], ["01/02/2024", "13/02/2024", "02/13/2024"]):
        with pytest.raises(InputError, match=r"'01/02/2024'.*day or the month"):
            as_times(pl.Series(values), FILE)


@pytest.mark.parametrize("written", ["2023-02-29", "2024-01-01 25:00", "1.2.10", "soon"])
def test_impossible_dates_are_named(written):
    with pytest.raises(InputError, match=r"data row 2.*not a date"):
        as_times(pl.Series(["2024-01-01", written]), FILE)


def test_finding_a_column():
    table = pl.DataFrame({" Due  Date": [1], "size": [1], "SIZE": [1]})
    assert find_column(table, "due date ", FILE) == " Due  Date"
    assert find_column(table, "SIZE", FILE) == "SIZE"
    with pytest.raises(InputError, match="could be any of"):
        find_column(table, "Size", FILE)
    with pytest.raises(InputError, match="no column 'sise'; did you mean 'size'"):
        find_column(table, "sise", FILE)
