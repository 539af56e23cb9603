"""`auto` for whole graphs: two kernel models and a few recurrent ones, blended."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from foveal.methods.blend import cautious_shares
from foveal.methods.ensemble import Ensemble, Entry
from foveal.methods.graphs.structure import usual_depth
from foveal.methods.table import find_method
from foveal.training.loop import Trainer
from foveal.training.problem import Problem

# What the recurrent models may cost in all, in nodes × width × depth × epochs; and their number.
_BUDGETS = {"low": (2e8, 1), "medium": (2.5e9, 3), "high": (1.5e10, 6)}
_FEWEST_EPOCHS = 8
_PRIOR = 3.0


class GraphAutoModel(Ensemble):
    level = "graph"

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        trials = [self._tried(entry, problem, trainer) for entry in self._lineup(problem)]
        alike = Counter(trial.entry.method for trial in trials)
        priors = [_PRIOR / alike[trial.entry.method] for trial in trials]
        self._keep(trials, cautious_shares([trial.scores for trial in trials], priors, problem))

    def _lineup(self, problem: Problem) -> Iterator[Entry]:
        """The user's options go to the recurrent models."""
        yield Entry("kernel", "kernel", {})
        yield Entry("wl-oa", "wl-oa", {})
        given = {name: getattr(self.options, name) for name in self.options.given}
        usual = find_method("recurrent", "graph").defaults
        (budget, most), nodes = _BUDGETS[self.options.effort], max(len(problem.train_nodes), 1)
        depth = usual_depth(problem)
        kinds: list[dict[str, Any]] = [
            {},
            {"width": 64, "input_dropout": 0.25, "decay": 0.2},
            {"width": 128, "depth": (depth + 1) // 2},
        ]
        for number in range(most):
            changes = {"width": usual.width, "depth": depth} | kinds[number % len(kinds)] | given
            cost = nodes * changes["width"] * changes["depth"]
            epochs = min(usual.epochs, int(budget / cost))
            if number and epochs < usual.epochs:
                return
            budget -= cost * epochs
            name = f"recurrent {number + 1}" if number else "recurrent"
            yield Entry(name, "recurrent", {"epochs": max(epochs, _FEWEST_EPOCHS)} | changes)
