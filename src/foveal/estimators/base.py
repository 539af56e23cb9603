"""What the public estimators share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
from torch import nn

from foveal.errors import InputError
from foveal.estimators.fitted import ITEMS, Fitted
from foveal.estimators.fitting import fit_model
from foveal.estimators.folder import save_model
from foveal.estimators.given_labels import label_table
from foveal.estimators.links import as_pairs
from foveal.estimators.settings import Settings, using_threads
from foveal.graph.arrays import Floats
from foveal.graph.data import Data
from foveal.readers import read
from foveal.training.progress import Progress

Names = str | Sequence[str] | None
NAMED_OPTIONS = (
    "epochs", "patience", "width", "depth", "field_size", "batch_size", "activation", "effort",
)  # fmt: skip


class Estimator(BaseEstimator):
    """An option left at None takes the method's default; `config` holds the rarer ones."""

    _level: ClassVar[str]
    _tasks: ClassVar[str]

    def __init__(
        self,
        *,
        method: str = "auto",
        task: str | None = None,
        seed: int = 0,
        epochs: int | None = None,
        patience: int | None = None,
        width: int | None = None,
        depth: int | None = None,
        field_size: int | None = None,
        batch_size: int | None = None,
        activation: str | None = None,
        effort: str | None = None,
        positive: Any = None,
        class_weight: str | Mapping[Any, float] | None = None,
        weight: str | None = None,
        refit: bool = False,
        config: Mapping[str, Any] | None = None,
        threads: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.method = method
        self.task = task
        self.seed = seed
        self.epochs = epochs
        self.patience = patience
        self.width = width
        self.depth = depth
        self.field_size = field_size
        self.batch_size = batch_size
        self.activation = activation
        self.effort = effort
        self.positive = positive
        self.class_weight = class_weight
        self.weight = weight
        self.refit = refit
        self.config = config
        self.threads = threads
        self.verbose = verbose

    def fit(
        self,
        data: Any,
        y: Any = None,
        *,
        target: Names = None,
        split: Any = None,
        fold: str | int | None = None,
    ) -> Self:
        """Train on the labels in `y`, or in the columns that `target` or the data names."""
        data, targets = self._read(data), _names(target)
        if y is not None:
            if targets:
                raise InputError("give the labels as y or as target, not as both")
            answers = label_table(y, data, taken=data.table.columns)
            data = replace(data, table=pl.DataFrame([*data.table, *answers]))
            targets = answers.columns
        fold_name = None if fold is None else str(fold)
        with using_threads(self.threads):
            self.fitted_ = fit_model(
                data, self._settings(), targets, split, fold_name, Progress(self.verbose)
            )
        return self

    def predict(self, data: Any, *, known: Names = None) -> np.ndarray:
        """A class or value for each item: (items,), or (items, targets) for several targets."""
        decided = self._fitted.labels.decide(self._expected(data, known))
        return decided[0] if len(decided) == 1 else np.column_stack(decided)

    def evaluate(self, data: Any, y: Any = None, *, known: Names = None) -> dict[str, float]:
        """Scores on the test rows of the data of the fit, or on every labelled row of another."""
        fitted, data, answers = self._fitted, self._read(data), None
        if y is not None:
            answers, columns = label_table(y, data), fitted.labels.targets.columns
            if answers.width != len(columns):
                raise InputError(f"y has {answers.width} columns for {len(columns)} targets")
            answers.columns = list(columns)
        with using_threads(self.threads):
            return fitted.evaluate(data, _names(known), answers).metrics

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write the model folder. An existing one is replaced only with `force`."""
        save_model(self._fitted, Path(path), force)

    @property
    def metrics_(self) -> dict[str, Any]:
        """What `metrics.json` holds: validation and test scores, warnings and learning curves."""
        return self._fitted.record

    @property
    def module_(self) -> nn.Module:
        """The trained network: for `grarf` and `drgnn`, the module of that name in `foveal.nn`."""
        return getattr(self._fitted.model, "network", self._fitted.model)

    @classmethod
    def _around(cls, fitted: Fitted) -> Self:
        settings = dict(vars(fitted.settings))
        config = dict(settings.pop("options"))
        named = {name: config.pop(name) for name in NAMED_OPTIONS if name in config}
        if settings["task"] == cls._tasks:
            settings["task"] = None
        elif fitted.labels.targets.task == "regression" != cls._tasks:
            settings["task"] = "regression"
        estimator = cls(**settings, **named, config=config or None)
        estimator.fitted_ = fitted
        return estimator

    @property
    def _fitted(self) -> Fitted:
        check_is_fitted(self, "fitted_")
        return self.fitted_

    def _expected(self, data: Any, known: Names) -> Floats:
        fitted = self._fitted
        with using_threads(self.threads):
            return fitted.expected(self._read(data), _names(known))

    def _read(self, source: Any) -> Data:
        data = as_pairs(read(source)) if self._level == "link" else read(source)
        if data.level != self._level:
            raise InputError(
                f"{data.origin.name} holds {ITEMS[data.level]}, "
                f"but {type(self).__name__} predicts {ITEMS[self._level]}"
            )
        return data

    def _settings(self) -> Settings:
        mismatched = self.task and (self.task == "regression") != (self._tasks == "regression")
        if self._level != "link" and (mismatched or self.task == "link"):
            raise InputError(f"{type(self).__name__} does {self._tasks}, not task={self.task!r}")
        named = {name: getattr(self, name) for name in NAMED_OPTIONS}
        return Settings(
            method=self.method,
            task=self.task or self._tasks,
            seed=self.seed,
            positive=self.positive,
            class_weight=self.class_weight,
            weight=self.weight,
            refit=self.refit,
            options={**(self.config or {}), **{k: v for k, v in named.items() if v is not None}},
        )


def _names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())
