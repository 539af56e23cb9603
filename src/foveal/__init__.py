"""Predictions about the nodes of a graph, or about whole graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from foveal.errors import InputError

if TYPE_CHECKING:
    from foveal.estimators.public import (
        GraphClassifier,
        GraphRegressor,
        LinkPredictor,
        NodeClassifier,
        NodeRegressor,
        load,
    )
    from foveal.graph.graph import Graph
    from foveal.graph.graph_set import GraphSet
    from foveal.readers import read
    from foveal.reports.explanation import Explanation

__all__ = [
    "Explanation",
    "Graph",
    "GraphClassifier",
    "GraphRegressor",
    "GraphSet",
    "InputError",
    "LinkPredictor",
    "NodeClassifier",
    "NodeRegressor",
    "load",
    "read",
]

_HOMES = {
    "Explanation": "foveal.reports.explanation",
    "Graph": "foveal.graph.graph",
    "GraphSet": "foveal.graph.graph_set",
    "read": "foveal.readers",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `foveal --help` does not wait for torch.
    if name == "nn":
        return import_module("foveal.nn")
    if name in __all__:
        return getattr(import_module(_HOMES.get(name, "foveal.estimators.public")), name)
    raise AttributeError(f"module 'foveal' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, "nn"])
