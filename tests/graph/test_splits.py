import numpy as np
import pytest

from foveal.graph.splits import group_split, stratified_split, time_split


def test_a_stratified_split_keeps_sizes_and_proportions():
    strata = np.repeat([0, 1, 2], [900, 90, 10])
    split = stratified_split(strata, (50, 20, 30), np.random.default_rng(0))
    assert [len(part) for part in split] == [500, 200, 300]
    assert sorted(np.concatenate(split)) == list(range(1000))
    for part, share in zip(split, (0.5, 0.2, 0.3), strict=True):
        assert np.bincount(strata[part]) == pytest.approx(np.bincount(strata) * share, abs=1.01)


@pytest.mark.parametrize("seed", range(10))
def test_every_class_trains_however_rare(seed):
    strata = np.array([0] * 6 + [1, 2, 3])
    split = stratified_split(strata, (20, 40, 40), np.random.default_rng(seed))
    assert set(strata[split.train]) == {0, 1, 2, 3}


def test_a_time_split_keeps_moments_whole_and_in_order():
    times = np.random.default_rng(0).integers(12, size=200).astype(float)
    train, val, test = (times[part] for part in time_split(times, (80, 10, 10)))
    assert train.max() < val.min() <= val.max() < test.min()
    assert len(train) == pytest.approx(160, abs=12)


@pytest.mark.parametrize("sizes", [[10] * 30, [100, 2, 2]])
def test_a_group_lies_in_one_part_and_no_part_is_empty(sizes):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    parts = [
        set(groups[part]) for part in group_split(groups, (80, 10, 10), np.random.default_rng(0))
    ]
    assert all(parts)
    assert sum(map(len, parts)) == len(sizes)
