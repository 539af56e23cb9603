import numpy as np
import polars as pl
import pytest

from foveal.readers.lookup import positions


def text(numbers):
    return "an id longer than twelve bytes " + pl.Series(numbers).cast(pl.String)


@pytest.mark.parametrize("size", [0, 1, 7, 50_000])
def test_positions_agree_with_a_dictionary(size):
    rng = np.random.default_rng(size)
    ids, values = text(rng.permutation(size)), text(rng.integers(2 * size + 1, size=3 * size + 5))
    known = {name: position for position, name in enumerate(ids)}
    assert positions(values, ids).tolist() == [known.get(value, -1) for value in values]


def test_ids_with_equal_hashes_are_told_apart(monkeypatch):
    real = pl.Series.hash
    monkeypatch.setattr(pl.Series, "hash", lambda self, seed: real(self, seed) * min(seed, 1))
    assert positions(pl.Series(["b", "z", "a"]), pl.Series(["a", "b"])).tolist() == [1, -1, 0]
