"""The splits that one fit trains on: its own, and the folds of `--cv`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from foveal.estimators.confidence import check_confidence
from foveal.estimators.fitted import Fitted
from foveal.estimators.prepared_splits import PreparedSplits
from foveal.estimators.preparing import Prepared, ask
from foveal.estimators.resuming import identity_of
from foveal.estimators.scores import mean_and_spread
from foveal.estimators.settings import Settings
from foveal.estimators.split_rules import is_rule
from foveal.estimators.splitting import Division
from foveal.graph.data import Data
from foveal.graph.origin import Split
from foveal.methods.table import find_method, warn_of_idle_options
from foveal.training.checkpoint import Checkpoint
from foveal.training.checkpoint_folder import Identity
from foveal.training.progress import Progress

Scores: TypeAlias = dict[str, float]


@dataclass(frozen=True)
class Course:
    splits: PreparedSplits
    """The fit's own at 0, and each fold at its number."""
    pending: range
    """The folds that need a fit of their own: all, unless the first is the fit's own split."""

    @property
    def settings(self) -> Settings:
        return self.splits.question.settings

    def begun(self, progress: Progress) -> Prepared:
        prepared = self.splits[0]
        prepared.announce(progress)
        check_confidence(prepared, self.settings)
        return prepared

    def identity(self, prepared: Prepared) -> Callable[[], Identity]:
        folds = [division for division, _ in self.splits.splits[1:]]
        return partial(identity_of, prepared, self.settings, folds)

    def fold_scores(
        self, score: Callable[[int], Scores], checkpoint: Checkpoint, progress: Progress
    ) -> dict[int, Scores]:
        """`score` is asked, in order, for the pending folds that the checkpoint lacks."""
        scores: dict[int, Scores] = {}

        def scored(number: int) -> Scores:
            return scores.setdefault(number, score(number))

        for number in self.pending:
            checkpoint.once(partial(scored, number), partial(scores.__setitem__, number))
            progress.say(f"Cross-validation: fold {number} of {self.pending[-1]} is done")
        return scores

    def recorded(self, fitted: Fitted, scores: Mapping[int, Scores]) -> Fitted:
        if scores:
            folds = [fitted.record["test"]] * (1 not in scores) + list(scores.values())
            fitted.record["cv"] = mean_and_spread(folds) | {"folds": folds}
        return fitted


def course_of(
    data: Data,
    settings: Settings,
    targets: Sequence[str] = (),
    split: Any = None,
    fold: str | None = None,
    *,
    with_test: bool = True,
) -> Course:
    """Without a test part, the rows that it would hold are trained on."""
    question = ask(data, settings, targets)
    settings = question.settings
    find_method(settings.method, question.data.level).defaults.updated(settings.options)
    warn_of_idle_options(settings.method, question.data.level, settings.options)
    folds = question.folds(split, settings.cv) if settings.cv else []
    if folds and fold is None and _come_with_names(question.data, split, len(folds)):
        division, first = folds[0], 2
    else:
        division, first = question.divide(split, fold, settings.seed), 1
        division = division if with_test else _untested(division)
    splits = PreparedSplits(question, [(one, settings.seed) for one in (division, *folds)])
    return Course(splits, range(first, len(folds) + 1))


def _untested(division: Division) -> Division:
    train, val, test = division.split
    rule = division.description.replace("80/10/10", "90/10/0")
    return replace(division, split=Split(np.union1d(train, test), val, test[:0]), description=rule)


def _come_with_names(data: Data, split: Any, count: int) -> bool:
    """Whether the folds are those of a file or of the data, which leaves no rule to split by."""
    return len(data.origin.folds) >= count if split is None else not is_rule(split)
