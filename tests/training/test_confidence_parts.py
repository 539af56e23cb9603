import numpy as np
import pytest
import torch
from sklearn.metrics import precision_recall_curve

from foveal.errors import InputError
from foveal.training.calibration import Calibration
from foveal.training.conformal import Conformal
from foveal.training.metrics import calibration_error, of_values
from foveal.training.tasks import Classification, MultiLabel
from foveal.training.thresholds import for_precision, for_recall


def drawn(rows, classes):
    """True logits, and labels drawn from them."""
    source = torch.Generator().manual_seed(0)
    logits = 2 * torch.randn(rows, classes, generator=source)
    return logits, logits.softmax(1).multinomial(1, generator=source)[:, 0]


def fit(scores, y, pull=None):
    task = (Classification if y.ndim == 1 else MultiLabel)(scores.shape[1])
    return Calibration.fit(task, scores, y, torch.ones(len(y)), pull)


@pytest.mark.parametrize("temperature", [0.4, 1, 3])
def test_a_known_temperature_is_found(temperature):
    logits, y = drawn(4000, 4)
    line = fit(logits * temperature, y)
    assert line.scales == pytest.approx([1 / temperature] * 4, rel=0.07)
    assert line.shifts == (0,) * 4


def test_each_label_gets_a_temperature_and_one_without_rows_gets_the_common_one():
    logits, source = drawn(4000, 3)[0], torch.Generator().manual_seed(1)
    y = logits.sigmoid().bernoulli(generator=source)
    y[:, 2] = torch.nan
    first, second, third = fit(logits * torch.tensor([2, 4, 1]), y).scales
    assert (first, second) == pytest.approx((0.5, 0.25), rel=0.1)
    assert second < third < first


@pytest.mark.parametrize("felt", [1.0, 0.3])
def test_class_weights_are_undone_as_far_as_the_model_felt_them(felt):
    logits, y = drawn(4000, 2)
    pull = torch.tensor([0.0, 2.0])
    assert fit(logits + felt * pull, y, pull).shifts == pytest.approx((0, -2 * felt), abs=0.15)


def test_few_separated_or_wild_rows_change_little():
    y = torch.arange(10) % 2
    sure = torch.eye(2)[y]
    assert 1 < fit(3 * sure, y).scales[0] < 1.5
    assert fit(sure[:0], y[:0]).scales == (1, 1)
    logits, y = drawn(200, 2)
    logits[0] = 1e4 * torch.eye(2)[1 - y[0]]
    assert fit(logits, y).scales[0] == pytest.approx(1, abs=0.25)


def test_calibration_error_by_hand():
    chances = np.array([[0.9, 0.1]] * 4 + [[0.3, 0.7]] * 4)
    y = np.array([0, 0, 0, 1, 1, 1, 1, 1])
    assert calibration_error(chances, y) == pytest.approx((0.15 + 0.3) / 2)


@pytest.mark.parametrize("least", [0.6, 0.8, 0.95])
def test_thresholds_agree_with_scikit_learns_curve(least):
    rng = np.random.default_rng(0)
    chances = rng.random(300).round(2)
    positive = rng.random(300) < chances
    precisions, recalls, _ = precision_recall_curve(positive, chances)
    precise, sensitive = (f(chances, positive, least) for f in (for_precision, for_recall))
    assert precise.recall == pytest.approx(recalls[precisions >= least].max())
    assert sensitive.precision == pytest.approx(precisions[recalls >= least].max())
    for threshold, precision, recall in (precise, sensitive):
        said = chances >= threshold
        assert (positive[said].mean(), said[positive].mean()) == pytest.approx((precision, recall))


def test_a_precision_out_of_reach_gives_the_nearest():
    cut = for_precision(np.array([0.9, 0.8, 0.7, 0.1]), np.array([0, 1, 1, 0], bool), 0.9)
    assert cut == pytest.approx((0.4, 2 / 3, 1))


def test_the_conformal_rank_counts_each_targets_own_rows():
    misfits = np.tile(np.arange(19.0, 0, -1)[:, None], 2)
    misfits[:10, 1] = np.nan
    assert Conformal(misfits).limits(0.9).tolist() == [18, 9]
    with pytest.raises(InputError, match="at least 19 calibration rows"):
        Conformal(misfits).limits(0.95)


def test_r2_is_left_out_for_a_target_whose_labels_are_equal():
    y = np.array([[0.1, 1], [0.1, 2], [0.1, 3]])
    assert "r2" not in of_values(y[:, :1] + 1, y[:, :1])
    assert of_values(y + np.array([1, 0]), y)["r2"] == 1
