"""Node models that pass messages over the whole graph, a group of components at a time."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from foveal.graph.adjacency import Adjacency
from foveal.graph.arrays import Ints, gather_runs, offsets_of
from foveal.graph.parts import parts_of
from foveal.kernels.sparse import SparseRows
from foveal.methods.model import Model, for_both
from foveal.methods.reasons import Explainer, ScoringExplainer
from foveal.nn.inputs import Features, as_features, as_links
from foveal.training.loop import Trainer
from foveal.training.problem import Inputs, Problem, Scorer

_PART_NODES = 1500


@dataclass(frozen=True, eq=False)
class Part:
    nodes: Ints
    x: Features
    links: SparseRows
    """Row `v` lists the nodes with an edge to `v`."""
    edge_attr: Tensor | None
    known: Tensor | None


class Parts:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.owners = parts_of(inputs.graph.links, _PART_NODES)
        self.members = np.argsort(self.owners, kind="stable")
        self.offsets = offsets_of(np.bincount(self.owners))
        self.places = np.argsort(self.members) - self.offsets[self.owners]
        self.part = cache(self._part)

    def holding(self, rows: Ints) -> list[tuple[Part, Ints, Ints]]:
        """Each part with some of `rows`: which of them, and their places in the part."""
        owners = self.owners[rows]
        picks = [(number, np.flatnonzero(owners == number)) for number in np.unique(owners)]
        return [(self.part(int(n)), which, self.places[rows[which]]) for n, which in picks]

    def _part(self, number: int) -> Part:
        inputs, nodes = self.inputs, self.members[self.offsets[number] : self.offsets[number + 1]]
        adjacency, edge_rows = inputs.graph.incoming
        entries, indptr = gather_runs(adjacency.indptr, nodes)
        edge_attr = inputs.edge_attr
        return Part(
            nodes,
            as_features(inputs.x[nodes]),
            as_links(Adjacency(indptr, self.places[adjacency.indices[entries]])),
            None if edge_attr is None else torch.from_numpy(edge_attr[edge_rows[entries]]),
            None if inputs.known is None else inputs.known[nodes],
        )


class WholeGraphModel(Model):
    @abstractmethod
    def scores_at(self, part: Part, places: Ints) -> Tensor:
        """The scores of some nodes of a part."""

    @abstractmethod
    def states_at(self, part: Part, places: Ints) -> Tensor:
        """What the last layer reads of those nodes."""

    @abstractmethod
    def part_explainer(self, part: Part, inputs: Inputs) -> ScoringExplainer:
        """It takes a place in the part, and gives reasons in the whole graph's numbers."""

    def training_scores(
        self, part: Part, places: Ints, rng: np.random.Generator
    ) -> tuple[Tensor, Ints]:
        """Scores to learn from, and which of `places` they belong to."""
        return self.scores_at(part, places), np.arange(len(places))

    def scorer(self, inputs: Inputs) -> Scorer:
        return self._scorer(Parts(inputs))

    def predict(self, inputs: Inputs, rows: Ints, batch_size: int | None = None) -> Tensor:
        return super().predict(inputs, rows, len(rows))

    @torch.no_grad()
    def embed(self, inputs: Inputs, rows: Ints, batch_size: int | None = None) -> Tensor:
        groups = Parts(inputs).holding(rows)
        states = torch.cat([self.eval().states_at(part, places) for part, _, places in groups])
        return states[np.argsort(np.concatenate([which for _, which, _ in groups]))]

    def explainer(self, inputs: Inputs) -> Explainer:
        parts = Parts(inputs)
        of_part = cache(lambda number: self.eval().part_explainer(parts.part(number), inputs))
        owners, places = parts.owners, parts.places
        return ScoringExplainer(
            lambda row: of_part(int(owners[row])).scores(int(places[row])),
            lambda row, output: of_part(int(owners[row]))(int(places[row]), output),
        )

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        parts, val_parts = for_both(Parts, problem)
        groups, val_score = parts.holding(problem.train), self._scorer(val_parts)

        def epoch(_number: int) -> Iterator[Tensor]:
            for group in trainer.rng.permutation(len(groups)):
                part, which, places = groups[group]
                scores, scored = self.training_scores(part, places, trainer.rng)
                share = len(which) * len(groups) / len(problem.train)
                yield share * problem.loss(scores, problem.train[which[scored]])

        trainer.run(title, self, self.options, epoch, lambda: problem.merit(val_score))

    def _scorer(self, parts: Parts) -> Scorer:
        def score(rows: Ints) -> Tensor:
            scores = torch.empty(len(rows), self.task.outputs)
            for part, which, places in parts.holding(rows):
                scores[which] = self.scores_at(part, places)
            return scores

        return score
