"""`recurrent` for nodes: the shared residual cell, with other nodes' labels as evidence."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from foveal.graph.arrays import Ints
from foveal.methods.reasons import ScoringExplainer, contrast
from foveal.methods.recurrent_reasons import Neighbourhood, PartLinks
from foveal.methods.whole_graph import Part, WholeGraphModel
from foveal.nn.recurrent import Recurrent
from foveal.training.loop import Trainer
from foveal.training.options import Options
from foveal.training.problem import Inputs, Problem, Shape
from foveal.training.tasks import Task

_ROUNDS = 4
_SHOWN = 0.5


class RecurrentModel(WholeGraphModel):
    """Messages echo, so a node is only ever scored in a pass that hides its own label."""

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        self.uses_evidence = options.evidence
        self.network = Recurrent(
            shape.features,
            task.outputs,
            width=options.width,
            depth=options.depth,
            dropout=options.dropout,
            input_dropout=options.input_dropout,
            edge_channels=shape.edge_features,
            context_channels=task.outputs * options.evidence,
            directed=shape.directed,
        )

    @property
    def uses_labels(self) -> bool:
        return self.uses_evidence

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        self.uses_evidence = self.uses_evidence and problem.labels_are_near()
        super().fit(problem, trainer, title)

    def scores_at(self, part: Part, places: Ints) -> Tensor:
        return self._by_turns(part, places, self._pass)

    def states_at(self, part: Part, places: Ints) -> Tensor:
        return self.network.output[0](self._by_turns(part, places, self._states))

    def part_explainer(self, part: Part, inputs: Inputs) -> ScoringExplainer:
        links, turns = PartLinks.of(self.network, part), self._turns(part)
        context = cache(lambda turn: self._context(part, self._shown(part, turn)))

        @lru_cache(1)
        def around(place: int) -> Neighbourhood:
            return Neighbourhood(self.network, links, inputs.x, context(int(turns[place])), place)

        return ScoringExplainer(
            lambda place: around(place).scores,
            lambda place, output: around(place).reasons(contrast(self.task, output)),
        )

    def training_scores(
        self, part: Part, places: Ints, rng: np.random.Generator
    ) -> tuple[Tensor, Ints]:
        # Some passes show no label, so that the model also works on a graph that has none.
        if not self.uses_evidence or rng.random() < 0.2:
            return self._pass(part, torch.zeros(len(part.nodes)))[places], np.arange(len(places))
        shown = rng.random(len(part.nodes)) < _SHOWN
        hidden = np.flatnonzero(~shown[places])
        return self._pass(part, torch.from_numpy(shown).float() / _SHOWN)[places[hidden]], hidden

    def plan(self) -> dict[str, Any]:
        return {"uses_evidence": self.uses_evidence}

    def follow(self, plan: dict[str, Any]) -> None:
        self.uses_evidence = bool(plan["uses_evidence"])

    def _turns(self, part: Part) -> Ints:
        """The pass in which each node is scored. Those without a label, in -1, see every label."""
        if part.known is None or not self.uses_evidence:
            return np.full(len(part.nodes), -1)
        rounds = np.arange(len(part.nodes)) % _ROUNDS
        return np.where(self.task.labelled(part.known).numpy(), rounds, -1)

    def _shown(self, part: Part, turn: int) -> Tensor:
        shown = torch.from_numpy(np.arange(len(part.nodes)) % _ROUNDS != turn).float()
        return shown / shown.mean().clamp(min=0.5) * self.uses_evidence

    def _by_turns(self, part: Part, places: Ints, run: Callable[[Part, Tensor], Tensor]) -> Tensor:
        turns = self._turns(part)[places]
        each = [run(part, self._shown(part, t))[places[turns == t]] for t in np.unique(turns)]
        return torch.cat(each)[np.argsort(np.argsort(turns, kind="stable"))]

    def _pass(self, part: Part, shown: Tensor) -> Tensor:
        return self.network.output(self._states(part, shown))

    def _states(self, part: Part, shown: Tensor) -> Tensor:
        return self.network.states(part.x, part.links, part.edge_attr, self._context(part, shown))

    def _context(self, part: Part, shown: Tensor) -> Tensor:
        if not self.options.evidence:
            return torch.empty(len(shown), 0)
        known = self.task.blank(len(shown)) if part.known is None else part.known
        return self.task.evidence(known) * shown[:, None]
