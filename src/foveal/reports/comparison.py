"""The model's score beside the simple guess and the features-only model."""

import math
from typing import NamedTuple

from foveal.reports import text
from foveal.reports.records import Answers, Outcomes
from foveal.reports.scores import MEASURES, Estimate, advantage, estimate

# Each measure's name, and what it means to someone who has not met it.
GLOSSARY = {
    "accuracy": ("Accuracy", "the share of answers that are right"),
    "f1": ("F1", "balances false alarms against misses; 1 is perfect"),
    "macro_f1": ("Macro-F1", "balances false alarms against misses, with every class counting alike; 1 is perfect"),  # noqa: E501
    "micro_f1": ("Micro-F1", "balances false alarms against misses over all labels; 1 is perfect"),
    "roc_auc": ("ROC AUC", "how often a positive case is ranked above a negative one; 0.5 is chance"),  # noqa: E501
    "average_precision": ("Average precision", "how pure the top of the ranking is; 1 is perfect"),
    "precision": ("Precision", "of those called positive, the share that are"),
    "recall": ("Recall", "of the positive cases, the share that are found"),
    "calibration_error": ("Calibration error", "how far stated probabilities are from the rates seen; lower is better"),  # noqa: E501
    "rmse": ("RMSE", "the typical error in the target’s own units, with large errors counting extra; lower is better"),  # noqa: E501
    "mae": ("MAE", "the mean size of an error; lower is better"),
    "r2": ("R²", "the share of the variation that is explained; 1 is perfect"),
    "coverage": ("Coverage", "how often the set or interval holds the truth"),
    "set_size": ("Set size", "the mean number of classes in a set; fewer is more useful"),
    "interval_width": ("Interval width", "narrower is more useful"),
}  # fmt: skip
_SHARES = ("accuracy", "precision", "recall", "coverage")


class Tile(NamedTuple):
    name: str
    value: str
    interval: str
    low: float
    middle: float
    high: float
    """With `low` and `middle`, a place from 0 to 100 on the scale that the tiles share."""


class Comparison(NamedTuple):
    name: str
    meaning: str
    tiles: list[Tile]
    verdicts: list[str]


def shown(measure: str, value: float | None) -> str:
    if value is None or not math.isfinite(value):
        return "–"
    if measure in _SHARES:
        return text.percent(value, 1)
    if measure in ("rmse", "mae", "interval_width") or abs(value) >= 10:
        return text.number(float(value))
    return f"{value:.3f}".replace("-", "−")


def name_of(measure: str) -> tuple[str, str]:
    return GLOSSARY.get(measure, (measure.replace("_", " ").capitalize(), ""))


def contenders(outcomes: Outcomes) -> dict[str, Answers]:
    guess = "Mean guess" if outcomes.task == "regression" else "Majority guess"
    named = {
        "This model": outcomes.model,
        "Features only": outcomes.features,
        guess: outcomes.guess,
    }
    return {name: answers for name, answers in named.items() if answers is not None}


def comparisons(outcomes: Outcomes) -> list[Comparison]:
    """The headline; and ROC AUC too, since a rare class can make accuracy say little."""
    figures = [answers.metrics for answers in contenders(outcomes).values()]
    measures = [
        measure
        for measure in outcomes.model.metrics
        if measure in MEASURES and all(math.isfinite(one.get(measure, math.nan)) for one in figures)
    ]
    chosen = measures[:1] + [measure for measure in measures[1:] if measure == "roc_auc"]
    return [_compared(measure, outcomes) for measure in chosen]


def _compared(measure: str, outcomes: Outcomes) -> Comparison:
    models = contenders(outcomes)
    estimates = {name: estimate(measure, outcomes, answers) for name, answers in models.items()}
    if measure == "roc_auc":
        # A constant guess scores one half on any rows.
        estimates[list(models)[-1]] = Estimate(0.5, 0.5, 0.5)
    top = (max(one.high for one in estimates.values()) or 1) if measure == "rmse" else 1
    tiles = [
        Tile(
            name,
            shown(measure, value),
            f"{shown(measure, low)} to {shown(measure, high)}" if high > low else "",
            *(100.0 * place / top for place in (low, value, high)),
        )
        for name, (value, low, high) in estimates.items()
    ]
    verdicts = [
        _verdict(measure, name, advantage(measure, outcomes, rival))
        for name, rival in list(models.items())[1:]
    ]
    return Comparison(*name_of(measure), tiles, verdicts)


def _verdict(measure: str, rival: str, gain: Estimate) -> str:
    rival = "the features alone" if rival == "Features only" else f"the {rival.lower()}"
    if gain.low <= 0 <= gain.high:
        return f"On these rows, its difference from {rival} could be chance."
    verb = "beats" if gain.value > 0 else "does worse than"
    if rival.endswith("guess"):
        return f"It {verb} {rival} by more than chance explains."
    sizes = [abs(gain.value), *sorted(map(abs, gain[1:]))]
    value, low, high = (
        f"{100 * size:.1f}" if measure in _SHARES else shown(measure, size)
        for size in (sizes if measure == "rmse" else [min(size, 1.0) for size in sizes])
    )
    between = f" ({low} to {high})" if low != high else ""
    return f"It {verb} {rival} by {value}{' points' * (measure in _SHARES)}{between}."
