"""`recurrent` for nodes: the shared residual cell, with other nodes' labels as evidence."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from foveal.graph.arrays import Ints
from foveal.methods.whole_graph import Part, WholeGraphModel
from foveal.nn.recurrent import Recurrent
from foveal.training.loop import Trainer
from foveal.training.options import Options
from foveal.training.problem import Problem, Shape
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
        if not self.uses_evidence or part.known is None:
            return self._pass(part, torch.zeros(len(part.nodes)))[places]
        scores = torch.empty(len(places), self.task.outputs)
        rounds = np.arange(len(part.nodes)) % _ROUNDS
        # Nodes without a label of their own, in round -1, may see every label.
        turns = np.where(self.task.labelled(part.known).numpy(), rounds, -1)[places]
        for turn in np.unique(turns):
            shown = torch.from_numpy(rounds != turn).float()
            scores[turns == turn] = self._pass(part, shown / shown.mean().clamp(min=0.5))[
                places[turns == turn]
            ]
        return scores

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

    def _pass(self, part: Part, shown: Tensor) -> Tensor:
        context = None
        if self.options.evidence:
            known = self.task.blank(len(shown)) if part.known is None else part.known
            context = self.task.evidence(known) * shown[:, None]
        return self.network(part.x, part.links, edge_attr=part.edge_attr, context=context)
