"""The public estimators."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin

from foveal.errors import InputError
from foveal.estimators.base import Estimator, Names
from foveal.estimators.folder import load_model
from foveal.graph.arrays import Floats


class Classifier(ClassifierMixin, Estimator):
    _tasks = "classification"

    @property
    def classes_(self) -> np.ndarray:
        """The classes, sorted as scikit-learn expects; for several labels, the labels' names."""
        targets = self._fitted.labels.targets
        return (
            np.array(targets.names) if targets.task == "multilabel" else np.sort(targets.classes[0])
        )

    def predict_proba(self, data: Any, *, known: Names = None) -> Floats:
        """(items, classes); for several labels, each label's probability: (items, labels)."""
        targets = self._fitted.labels.targets
        if targets.task == "regression":
            raise InputError("a regression model has no probabilities; use predict")
        chances = self._expected(data, known)
        return (
            chances if targets.task == "multilabel" else chances[:, np.argsort(targets.classes[0])]
        )


class Regressor(RegressorMixin, Estimator):
    _tasks = "regression"


class NodeClassifier(Classifier):
    """Predicts a class, or several yes-or-no labels, for each node of a graph."""

    _level = "node"


class NodeRegressor(Regressor):
    """Predicts one or more numbers for each node of a graph."""

    _level = "node"


class GraphClassifier(Classifier):
    """Predicts a class, or several yes-or-no labels, for each graph of a set."""

    _level = "graph"


class GraphRegressor(Regressor):
    """Predicts one or more numbers for each graph of a set."""

    _level = "graph"


class LinkPredictor(Classifier):
    """Predicts whether, or how, pairs of nodes are linked. A `Graph` stands for its own edges."""

    _level = "link"


_ESTIMATORS: dict[tuple[str, bool], type[Estimator]] = {
    ("node", False): NodeClassifier,
    ("node", True): NodeRegressor,
    ("graph", False): GraphClassifier,
    ("graph", True): GraphRegressor,
    ("link", False): LinkPredictor,
    ("link", True): LinkPredictor,
}


def load(path: str | PathLike[str]) -> Any:
    """The fitted estimator that a model folder holds."""
    fitted = load_model(Path(path))
    return _ESTIMATORS[fitted.level, fitted.labels.targets.task == "regression"]._around(fitted)
