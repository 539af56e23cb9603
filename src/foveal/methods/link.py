"""`field` for links: a pair is scored from the fields of its two ends."""

import numpy as np
import torch
from torch import Tensor, nn

from foveal.fields.pairs import TRAITS, Meeting, meet
from foveal.fields.pools import Surroundings, rarity_of
from foveal.graph.arrays import Ints, positions_of
from foveal.kernels.sparse import SparseRows
from foveal.methods.model import Model
from foveal.nn.inputs import Dropout, FeatureLinear, as_features
from foveal.training.loop import Trainer, batches
from foveal.training.options import Options
from foveal.training.problem import Inputs, Problem, Scorer, Shape
from foveal.training.tasks import Task


class LinkModel(Model):
    """`MLP([traits_u ‖ traits_w ‖ z_u ‖ z_w ‖ z_u ⊙ z_w ‖ the pair's columns])`.

    `z` embeds the end's features and its field's mean. Without `--directed`, the scores of both
    orders are averaged.
    """

    rarity: Tensor

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        width = options.width
        self.register_buffer("rarity", torch.ones(shape.features))
        self.embed = FeatureLinear(shape.features, 2 * width, options.input_dropout)
        self.dropout = Dropout(options.dropout)
        self.network = nn.Sequential(
            nn.Linear(2 * TRAITS + 3 * width + shape.item_features, 64),
            nn.GELU(),
            nn.Linear(64, task.outputs),
        )

    def scorer(self, inputs: Inputs) -> Scorer:
        around = self._surroundings(inputs)
        return lambda rows: self._score(inputs, rows, self._meet(around, inputs, rows))

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        assert problem.inputs.ends is not None
        self.rarity = rarity_of(problem.inputs.x[np.unique(problem.inputs.ends[problem.train])])
        score = self._prepared_scorer(problem.inputs, problem.train, len(problem.y))
        val_score = self._prepared_scorer(problem.val_inputs, problem.val, len(problem.y))
        trainer.minimise(title, self, self.options, problem, score, val_score)

    def _prepared_scorer(self, inputs: Inputs, rows: Ints, items: int) -> Scorer:
        """A scorer for `rows` alone, whose fields are built once."""
        place = positions_of(rows, items)
        around = self._surroundings(inputs)
        chunks = [self._meet(around, inputs, part) for part in batches(rows, 2048)]
        columns = [torch.cat(column) for column in zip(*chunks, strict=True)]
        return lambda some: self._score(inputs, some, Meeting(*(c[place[some]] for c in columns)))

    def _surroundings(self, inputs: Inputs) -> Surroundings:
        return Surroundings(inputs.graph.neighbours[0], inputs.x, self.rarity.numpy())

    def _meet(self, around: Surroundings, inputs: Inputs, rows: Ints) -> Meeting:
        assert inputs.ends is not None
        return meet(around, inputs.ends[rows], self.options.pool_size, self.options.field_size)

    def _score(self, inputs: Inputs, rows: Ints, meeting: Meeting) -> Tensor:
        nodes = meeting.nodes.flatten(0, 1)
        means, read = SparseRows.from_padded(nodes, len(inputs.graph)).compact()
        means = means.with_values(meeting.shares.flatten(0, 1)[nodes >= 0])
        own, others = self.embed(as_features(inputs.x[read.numpy()])).chunk(2, 1)
        centres = means.indices[means.indptr[:-1]]
        ends = (own.index_select(0, centres) + means @ others).tanh().unflatten(0, (-1, 2))
        parts = [meeting.traits, meeting.traits.flip(1)]
        parts.append(self.dropout(torch.cat([ends, ends.flip(1), ends * ends.flip(1)], 2)))
        if inputs.item_x is not None:
            parts.append(torch.from_numpy(inputs.item_x[rows])[:, None].expand(-1, 2, -1))
        scores = self.network(torch.cat(parts, 2))
        return scores[:, 0] if self.shape.directed else scores.mean(1)
