"""What the public estimators share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.utils.validation import check_is_fitted
from torch import nn

from foveal.cluster.devices import check_device
from foveal.cluster.session import connected
from foveal.errors import InputError, counted
from foveal.estimators.cluster_fitting import fit_on_cluster
from foveal.estimators.course import course_of
from foveal.estimators.coverage import intervals_of
from foveal.estimators.evaluating import evaluate
from foveal.estimators.explaining import explain
from foveal.estimators.fitted import ITEMS, Fitted
from foveal.estimators.fitting import fit_model
from foveal.estimators.folder import save_model
from foveal.estimators.given_labels import label_table
from foveal.estimators.keywords import Keywords
from foveal.estimators.links import as_pairs
from foveal.estimators.scores import plain_score
from foveal.estimators.torch_state import using_threads
from foveal.estimators.unread import warn_of_unread
from foveal.graph.arrays import Floats
from foveal.graph.data import Data
from foveal.graph.devices import find_device
from foveal.graph.graph_set import GraphSet
from foveal.readers import read_again
from foveal.reports.explanation import Explanation
from foveal.training.checkpoint import Checkpoint
from foveal.training.checkpoint_folder import remove_checkpoint
from foveal.training.progress import Progress

Names = str | Sequence[str] | None


class Estimator(Keywords):
    _checkpoint: Path | None = None

    def fit(
        self,
        data: Any,
        y: Any = None,
        *,
        target: Names = None,
        split: Any = None,
        fold: str | int | None = None,
        checkpoint: str | PathLike[str] | None = None,
    ) -> Self:
        """Train on the labels in `y`, or in the columns that `target` or the data names.

        Progress is kept in the folder `checkpoint`, and a fit that finds it there goes on from it.
        `save` removes it.
        """
        check_device(self.device, self.cluster)
        data, targets = self._read(data, {}), _names(target)
        if y is not None:
            if targets:
                raise InputError("give the labels as y or as target, not as both")
            answers = label_table(y, data, taken=data.table.columns)
            data = replace(data, table=pl.DataFrame([*data.table, *answers]))
            targets = answers.columns
        fold_name = None if fold is None else str(fold)
        # That is how scikit-learn calls it, and scikit-learn keeps test rows of its own.
        tested = not (self._level == "graph" and y is not None and split is None and fold is None)
        settings, progress = self._settings(), Progress(self.verbose)
        path = None if checkpoint is None else Path(checkpoint).absolute()
        asked = data, settings, targets, split, fold_name
        with using_threads(self.threads), connected(self.cluster, self.threads):
            if self.cluster is None:
                kept = Checkpoint(path)
                self.fitted_ = fit_model(*asked, progress, with_test=tested, checkpoint=kept)
            else:
                course = course_of(*asked, with_test=tested)
                self.fitted_ = fit_on_cluster(course, progress, path, self.cluster)
        self._checkpoint = path
        return self

    def predict(self, data: Any, *, known: Names = None) -> np.ndarray:
        """A class or value for each item: (items,), or (items, targets) for several targets."""
        decided = self._fitted.labels.decide(self._expected(data, known))
        return decided[0] if len(decided) == 1 else np.column_stack(decided)

    def transform(self, data: Any, *, known: Names = None) -> Floats:
        """The vector from which each item is predicted: (items, width)."""
        return self._for_items(self._fitted.vectors, data, known)

    def explain(
        self, data: Any, item: Any = None, *, known: Names = None
    ) -> Explanation | list[Explanation]:
        """What the prediction for the item of that id rests on.

        A list of ids gives a list, and so does None, which stands for every item. A model of
        several targets always gives a list, with an explanation for each target.
        """
        one = item is not None and (isinstance(item, str) or not isinstance(item, Iterable))
        ids = None if item is None else [str(name) for name in ([item] if one else item)]
        with using_threads(self.threads):
            found = list(explain(self._fitted, self._read(data), ids, _names(known)))
        return found[0] if one and len(found) == 1 else found

    def evaluate(self, data: Any, y: Any = None, *, known: Names = None) -> dict[str, float]:
        """Scores on the test rows of the data of the fit, or on every labelled row of another."""
        data = self._read(data)
        answers = None if y is None else self._answers(y, data)
        with using_threads(self.threads):
            return evaluate(self._fitted, data, _names(known), answers).metrics

    def score(self, data: Any, y: Any, sample_weight: Any = None) -> float:
        """scikit-learn's accuracy or R², without gaps in `y` and molecules that cannot be read."""
        labels, data = self._fitted.labels, self._read(data)
        truth = labels.targets.encode(self._answers(y, data), data.origin)
        with using_threads(self.threads):
            expected = self._fitted.expected(data)
        warn_of_unread(data, "are not scored")
        return plain_score(labels, expected, truth, sample_weight)

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write the model folder. An existing one is replaced only with `force`."""
        with using_threads(self.threads):
            save_model(self._fitted, Path(path), force)
        if self._checkpoint is not None:
            remove_checkpoint(self._checkpoint)
            self._checkpoint = None

    @property
    def targets_(self) -> list[str]:
        """A name for each column that `predict` gives."""
        return list(self._fitted.labels.targets.names)

    @property
    def metrics_(self) -> dict[str, Any]:
        """What `metrics.json` holds: validation and test scores, warnings and learning curves."""
        return self._fitted.record

    @property
    def module_(self) -> nn.Module:
        """The trained network: for `grarf` and `drgnn`, the module of that name in `foveal.nn`."""
        return getattr(self._fitted.model, "network", self._fitted.model)

    @property
    def _fitted(self) -> Fitted:
        check_is_fitted(self, "fitted_")
        # `set_params` may have named another device since the fit.
        self.fitted_.model.place(find_device(self.device))
        return self.fitted_

    def _expected(self, data: Any, known: Names) -> Floats:
        return self._for_items(self._fitted.expected, data, known)

    def _for_items(
        self, compute: Callable[[Data, list[str]], Floats], source: Any, known: Names
    ) -> Floats:
        data = self._read(source)
        with using_threads(self.threads):
            values = compute(data, _names(known))
        warn_of_unread(data, "get NaN, or the class None")
        return values

    def _intervals(self, data: Any, coverage: float | None, known: Names) -> Floats:
        limits = self._fitted.limits(coverage)
        intervals = intervals_of(self._expected(data, known), limits)
        return intervals[:, 0] if len(limits) == 1 else intervals

    def _answers(self, y: Any, data: Data) -> pl.DataFrame:
        answers, columns = label_table(y, data), self._fitted.labels.targets.columns
        if answers.width != len(columns):
            given, wanted = counted(answers.width, "column"), counted(len(columns), "target")
            raise InputError(f"y has {given} for {wanted}")
        answers.columns = list(columns)
        return answers

    def _read(self, source: Any, remembered: Mapping[str, Any] | None = None) -> Data:
        """By default, molecules that are not yet read are read as those of the fit were."""
        if remembered is None:
            fitted = self._fitted
            remembered = fitted.read_options if fitted.model.shape.molecular else {}
        data = read_again(source, {} if isinstance(source, GraphSet) else remembered)
        data = as_pairs(data) if self._level == "link" else data
        if data.level != self._level:
            raise InputError(
                f"{data.origin.name} holds {ITEMS[data.level]}, "
                f"but {type(self).__name__} predicts {ITEMS[self._level]}"
            )
        return data


def _names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())
