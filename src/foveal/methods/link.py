"""`field` for links: a pair is scored from the fields of its two ends."""

import math
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from foveal.fields.pairs import TRAITS, Meeting, meet
from foveal.fields.pools import Surroundings, rarity_of
from foveal.graph.arrays import Ints, batches, positions_of
from foveal.graph.devices import Index, moved
from foveal.graph.lazy_rows import is_sparse, rows_or_blank
from foveal.kernels.sparse import SparseRows
from foveal.methods.columns import column_parts
from foveal.methods.gradients import mean_gradients
from foveal.methods.link_reasons import link_reasons
from foveal.methods.model import Model, for_both
from foveal.methods.reasons import Explainer, Reasons, contrast
from foveal.nn.inputs import Dropout, FeatureLinear, FeatureRows
from foveal.training.loop import Trainer
from foveal.training.options import Options
from foveal.training.problem import Inputs, Problem, Scorer, Shape
from foveal.training.tasks import Task


class LinkModel(Model):
    """`MLP([traits_u ‖ traits_w ‖ z_u ‖ z_w ‖ z_u ⊙ z_w ‖ the pair's columns])`.

    `z` embeds the end's features and its field's mean. Without `--directed`, the scores of both
    orders are averaged.
    """

    smaller = "predict links on a smaller part of the graph"
    rarity: Tensor

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        width = options.width
        self.register_buffer("rarity", torch.ones(shape.features))
        self.first = FeatureLinear(shape.features, 2 * width, options.input_dropout)
        self.dropout = Dropout(options.dropout)
        self.network = nn.Sequential(
            nn.Linear(2 * TRAITS + 3 * width + shape.item_features, 64),
            nn.GELU(),
            nn.Linear(64, task.outputs),
        )

    def scorer(self, inputs: Inputs) -> Scorer:
        return self._through(self.network, inputs)

    def working_bytes(self, inputs: Inputs, training: bool) -> int:
        assert inputs.ends is not None
        fields = training * len(inputs.ends) * 4 * (8 * self.options.field_size + 4 * TRAITS)
        features = 0 if is_sparse(inputs.x) else 12 * math.prod(inputs.x.shape)
        return fields + features + super().working_bytes(inputs, training)

    def embedder(self, inputs: Inputs, batch_size: int | None = None) -> Scorer:
        return self._in_batches(self._through(self.eval().network[:-1], inputs), batch_size)

    def explainer(self, inputs: Inputs) -> Explainer:
        around, bias = self._surroundings(inputs), self.eval().first.bias
        x = FeatureRows(inputs.x, self.device)
        assert bias is not None

        @torch.no_grad()
        def explain(row: int, output: int) -> Reasons:
            assert inputs.ends is not None
            rows, direction = np.array([row]), contrast(self.task, output)
            meeting, own = self._meet(around, inputs, rows), _own_columns(inputs, rows)[0]
            base, (by_sum, by_trait, by_own) = mean_gradients(
                lambda *steps: self._read(self.network, *steps) @ direction,
                [self._sums(x, meeting)[0], meeting.traits[0], own],
                [bias.view(2, -1).sum(0).expand(2, -1), torch.zeros(2, TRAITS), own * 0],
                stacked=True,
            )
            # A node enters its field's mean by its share, and an end enters once more as itself.
            nodes, shares = meeting.nodes[0], meeting.shares[0]
            is_end = (torch.arange(nodes.shape[1]) == 0).expand_as(nodes)
            gradients = torch.cat([w[..., None] * by_sum[:, None] for w in (is_end, shares)], 2)
            read, gradients = nodes[nodes >= 0].numpy(), gradients[nodes >= 0]
            said = self.first(x[read]) - bias
            amounts = torch.zeros_like(shares).masked_scatter(nodes >= 0, (said * gradients).sum(1))
            ends = inputs.ends[row]
            pools = around.pools(ends, self.options.pool_size, hidden=ends[::-1])
            reasons = link_reasons(
                base, pools, nodes, amounts, meeting.traits[0] * by_trait, own * by_own
            )
            return replace(reasons, columns=column_parts(inputs.x, read, self.first, gradients))

        return explain

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        assert problem.inputs.ends is not None
        ends = np.unique(problem.inputs.ends[problem.train])
        self.rarity = rarity_of(problem.inputs.x[ends]).to(self.device)
        x, val_x = for_both(lambda inputs: FeatureRows(inputs.x, self.device), problem)
        score = self._prepared_scorer(problem.inputs, x, problem.train, len(problem.y))
        val_score = self._prepared_scorer(problem.val_inputs, val_x, problem.val, len(problem.y))
        trainer.minimise(title, self, self.options, problem, score, val_score)

    def _through(self, layers: nn.Module, inputs: Inputs) -> Scorer:
        around, x = self._surroundings(inputs), FeatureRows(inputs.x, self.device)

        def run(rows: Ints) -> Tensor:
            meeting = moved(self._meet(around, inputs, rows), self.device)
            own = _own_columns(inputs, rows).to(self.device)
            return self._read(layers, self._sums(x, meeting), meeting.traits, own)

        return run

    def _prepared_scorer(self, inputs: Inputs, x: FeatureRows, rows: Ints, items: int) -> Scorer:
        """A scorer for `rows` alone, whose fields are built once."""
        places = torch.from_numpy(positions_of(rows, items)).to(self.device)
        around, own = self._surroundings(inputs), _own_columns(inputs, rows).to(self.device)
        chunks = [self._meet(around, inputs, part) for part in batches(rows, 2048)]
        columns = [torch.cat(column).to(self.device) for column in zip(*chunks, strict=True)]

        def score(some: Index) -> Tensor:
            at = places[some]
            meeting = Meeting(*(column[at] for column in columns))
            return self._read(self.network, self._sums(x, meeting), meeting.traits, own[at])

        return score

    def _surroundings(self, inputs: Inputs) -> Surroundings:
        return Surroundings(inputs.graph.neighbours[0], inputs.x, self.rarity.cpu().numpy())

    def _meet(self, around: Surroundings, inputs: Inputs, rows: Ints) -> Meeting:
        assert inputs.ends is not None
        return meet(around, inputs.ends[rows], self.options.pool_size, self.options.field_size)

    def _sums(self, x: FeatureRows, meeting: Meeting) -> Tensor:
        """`z` before its tanh: (pairs, 2, width)."""
        nodes = meeting.nodes.flatten(0, 1)
        means, read = SparseRows.from_padded(nodes, x.x.shape[0]).compact()
        means = means.with_values(meeting.shares.flatten(0, 1)[nodes >= 0])
        own, others = self.first(x[read]).chunk(2, 1)
        centres = means.indices[means.indptr[:-1]]
        return (own.index_select(0, centres) + means @ others).unflatten(0, (-1, 2))

    def _read(self, layers: nn.Module, sums: Tensor, traits: Tensor, columns: Tensor) -> Tensor:
        ends = sums.tanh()
        both = self.dropout(torch.cat([ends, ends.flip(1), ends * ends.flip(1)], 2))
        out = layers(
            torch.cat([traits, traits.flip(1), both, columns[:, None].expand(-1, 2, -1)], 2)
        )
        return out[:, 0] if self.shape.directed else out.mean(1)


def _own_columns(inputs: Inputs, rows: Ints) -> Tensor:
    return torch.from_numpy(rows_or_blank(inputs.item_x, rows))
