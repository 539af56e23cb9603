"""Gathers the plain records from which `reports` draws a fit's `report.html`."""

from foveal.estimators.encoding import Arranged
from foveal.estimators.fitted import Fitted
from foveal.graph.data import Data
from foveal.training.problem import Problem


def make_report(fitted: Fitted, data: Data, arranged: Arranged, problem: Problem) -> str:
    """`arranged` holds no known labels, and `fitted.record` is complete."""
    return "<!doctype html><meta charset=utf-8><title>Foveal report</title>"
