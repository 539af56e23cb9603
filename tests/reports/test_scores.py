import numpy as np
import pytest

from foveal.reports.comparison import comparisons
from foveal.reports.records import Answers, Outcomes
from foveal.reports.scores import advantage, estimate
from foveal.training import metrics


def drawn(measure, rng, rows):
    """Two models of unequal skill on two targets, one of which has gaps."""
    hidden = rng.normal(size=(rows, 2))
    truth = hidden.copy() if measure == "rmse" else (hidden > 0.3).astype(float)
    truth[rng.random(rows) < 0.3, 1] = np.nan
    known = ~np.isnan(truth)

    def answers(noise):
        values = hidden + noise * rng.normal(size=hidden.shape)
        if measure == "rmse":
            return Answers(values, values, metrics.of_values(values, truth))
        said = values > 0.3
        right, yes = (said == truth)[known], truth == 1
        pairs = [
            own[true == 1, None][:500] > own[true == 0][:2000]
            for own, true in zip(values.T, truth.T, strict=True)
        ]
        figures = {
            "accuracy": right.mean(),
            "micro_f1": 2 * (said & yes).sum() / (said[known].sum() + yes.sum()),
            "roc_auc": np.mean([one.mean() for one in pairs]),
        }
        return Answers(said.astype(int), values, figures)

    task = "regression" if measure == "rmse" else "multilabel"
    return Outcomes(task, "ab", (), truth, answers(0.8), answers(1.2))


@pytest.mark.parametrize("measure", ["accuracy", "micro_f1", "roc_auc", "rmse"])
def test_intervals_hold_the_true_score_and_the_true_difference_95_times_in_100(measure):
    rng = np.random.default_rng(0)
    draws = [drawn(measure, rng, 150) for _ in range(300)]
    for estimates in (
        [estimate(measure, one, one.model) for one in draws],
        [advantage(measure, one, one.guess) for one in draws],
    ):
        values, lows, highs = np.array(estimates).T
        assert values.mean() > 0
        assert 0.91 <= ((lows <= values.mean()) & (values.mean() <= highs)).mean() <= 0.985


def classes(truth, said, guessed):
    def answers(decided):
        accuracy = float(np.mean(np.equal(decided, truth)))
        return Answers(np.array(decided), np.ones(len(truth)), {"accuracy": accuracy})

    rival = answers(guessed)
    return Outcomes("multiclass", "y", "abc", np.array(truth), answers(said), rival, rival)


def test_a_perfect_score_on_few_rows_is_still_uncertain():
    [comparison] = comparisons(classes([1] * 10, [1] * 10, [1] * 10))
    assert comparison.tiles[0].interval == "72.2% to 100.0%"


@pytest.mark.parametrize(
    ("said", "guessed", "verdict"),
    [
        ([1] * 40, [0, 1] * 20, "It beats the features alone by 50.0 points"),
        ([0, 1] * 20, [1] * 40, "It does worse than the features alone by 50.0 points"),
        ([0] + [1] * 39, [1] * 38 + [0, 0], "could be chance"),
        ([1, 1], [0, 0], "could be chance"),
    ],
)
def test_the_verdict_claims_no_more_than_the_rows_show(said, guessed, verdict):
    [comparison] = comparisons(classes([1] * len(said), said, guessed))
    assert verdict in comparison.verdicts[0]
