"""Scaffold splits, and the folds of cross-validation."""

import numpy as np
import polars as pl
import pytest

import foveal
from foveal.estimators.splitting import cv_divisions, divide

RINGS = [f"C1{'C' * size}{atom}1" for size in range(1, 11) for atom in "CNOS"]
SCAFFOLDS = ["c1ccccc1"] * 19 + RINGS * 2
SMILES = ["C" * (row // 20) + ring for row, ring in enumerate(SCAFFOLDS)] + ["broken"]
CLASSES, EVERY = np.arange(100) % 5 // 4, np.ones(100, bool)


@pytest.fixture(scope="module")
def data():
    return foveal.read(pl.DataFrame({"smiles": SMILES, "lab": np.arange(100) // 7}))


def assert_apart(split, groups):
    parts = [{groups[row] for row in part} for part in split]
    assert all(parts) and sum(map(len, parts)) == len(set().union(*parts))
    assert sorted(np.concatenate(split)) == list(range(99))


def test_molecules_split_by_scaffold_with_the_large_one_in_training(data):
    splits = [divide(data, EVERY, None, None, None, seed).split for seed in (0, 0, 1)]
    for split in splits:
        assert_apart(split, SCAFFOLDS)
        assert set(range(19)) <= set(split.train) and 9 <= len(split.test) <= 11
    assert splits[0].test.tolist() == splits[1].test.tolist() != splits[2].test.tolist()


def test_an_unreadable_row_is_in_no_part_of_a_given_split(data):
    assert divide(data, EVERY, None, ([0, 1], [2], [3, 99]), None, 0).split.test.tolist() == [3]


def test_too_few_scaffolds_fall_back_only_by_default():
    chains = foveal.read(["C" * size for size in range(1, 21)])
    with pytest.warns(UserWarning, match="too few scaffolds"):
        assert len(divide(chains, EVERY[:20], lambda: CLASSES, None, None, 0).split.test) == 2
    with pytest.raises(foveal.InputError, match="too few scaffolds"):
        divide(chains, EVERY[:20], None, "scaffold", None, 0)


def test_scaffolds_are_for_molecules():
    graph = foveal.read(pl.DataFrame({"source": [1], "target": [2]}))
    with pytest.raises(foveal.InputError, match="is for molecules"):
        divide(graph, EVERY[:2], None, "scaffold", None, 0)


@pytest.mark.parametrize(
    ("rule", "groups"),
    [(None, SCAFFOLDS), ("group:lab", np.arange(100) // 7), ("random", range(100))],
)
def test_each_row_tests_once_and_groups_stay_whole(data, rule, groups):
    splits = [one.split for one in cv_divisions(data, EVERY, lambda: CLASSES, rule, 5, 0)]
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(99))
    for split in splits:
        assert_apart(split, groups)
        assert rule != "random" or CLASSES[split.test].sum() in (3, 4)


def test_a_split_file_gives_its_first_folds(data):
    parts = ["train", "val", "test"]
    file = pl.DataFrame({"id": [0, 1, 2], "a": parts, "b": parts[::-1], "c": parts})
    assert [one.split.test.tolist() for one in cv_divisions(data, EVERY, None, file, 2, 0)] == [
        [2],
        [0],
    ]
    with pytest.raises(foveal.InputError, match="only 3 folds"):
        cv_divisions(data, EVERY, None, file, 4, 0)


@pytest.mark.parametrize(
    ("rule", "count", "message"),
    [
        ("time:lab", 3, "future"),
        ("50/20/30", 3, "sizes"),
        (None, 1, "2 folds"),
        ("group:lab", 20, "too few"),
    ],
)
def test_folds_that_cannot_be_drawn_are_refused(data, rule, count, message):
    with pytest.raises(foveal.InputError, match=message):
        cv_divisions(data, EVERY, None, rule, count, 0)
