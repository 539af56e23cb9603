"""`wl-oa`: the Weisfeiler-Leman optimal assignment kernel, written out as a weight for each key."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from foveal.errors import counted
from foveal.graph.arrays import Ints
from foveal.graph.hashing import Hashes
from foveal.methods.graphs.batch import GraphBatch, edge_width
from foveal.methods.graphs.closed_form import TabledModel, rows_to_fit
from foveal.methods.graphs.colours import discrete_columns, labels_of, numbered, refined
from foveal.methods.reasons import Explainer, Reasons, contrast
from foveal.training.loop import Trainer
from foveal.training.options import Options
from foveal.training.problem import Inputs, Problem, Scorer, Shape
from foveal.training.ridge import fit_ridge
from foveal.training.tasks import Task

_MOST_WEIGHTS = 2**20


class SubtreeModel(TabledModel):
    """`bias + Σ_{v, round} weight[key(v, round)] / √nodes`, for up to `depth` rounds.

    A key that fewer than two training graphs have gets no weight.
    """

    node_columns: Tensor
    edge_columns: Tensor
    rounds: Tensor
    keys: Tensor
    weight: Tensor
    bias: Tensor

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        self.register_buffer("node_columns", torch.zeros(shape.features, dtype=torch.bool))
        self.register_buffer("edge_columns", torch.zeros(edge_width(shape), dtype=torch.bool))
        self.register_buffer("rounds", torch.tensor(options.depth))
        self.register_buffer("keys", torch.zeros(0, dtype=torch.int64))
        self.register_buffer("weight", torch.zeros(0, task.outputs))
        self.register_buffer("bias", torch.zeros(task.outputs))

    def scorer(self, inputs: Inputs) -> Scorer:
        def score(graphs: Ints) -> Tensor:
            batch = GraphBatch.of(inputs, graphs)
            return self.bias + torch.from_numpy(batch.totals(self._shares(batch)))

        return score

    def explainer(self, inputs: Inputs) -> Explainer:
        def explain(graph: int, output: int) -> Reasons:
            batch = GraphBatch.of(inputs, np.array([graph]))
            weights = contrast(self.task, output)
            shares = self._shares(batch) @ weights.numpy()
            return Reasons(float(self.bias @ weights), batch.nodes, shares)

        return explain

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        train, rows = rows_to_fit(problem, trainer.rng)
        seed = int(trainer.rng.integers(2**31))
        seen, batch = GraphBatch.of(problem.inputs, train), GraphBatch.of(problem.val_inputs, rows)
        self.node_columns = torch.from_numpy(discrete_columns(seen.x))
        self.edge_columns = torch.from_numpy(discrete_columns(seen.edge_attr))
        keys, depth, least = self._keys(batch), self.options.depth, np.inf
        for rounds in sorted({min(1, depth), (depth + 1) // 2, depth}):
            known, counts = np.unique(keys[: rounds + 1, : len(seen.nodes)], return_counts=True)
            commonest = np.argsort(-counts, kind="stable")[: _MOST_WEIGHTS // self.task.outputs]
            known = known[np.sort(commonest[counts[commonest] > 1])]
            unit = (rounds + 1) ** -0.5
            features = batch.totals(_matches(batch, keys[: rounds + 1], known)) * unit
            linear = fit_ridge(features.astype(np.float32), rows, problem, seed)
            if linear.error < least:
                least = linear.error
                self.rounds, self.keys = torch.tensor(rounds), torch.tensor(known)
                self.weight, self.bias = linear.weight * unit, linear.bias
        trainer.progress.say(f"{title}: kept {counted(int(self.rounds), 'round')}")

    def _shares(self, batch: GraphBatch) -> np.ndarray:
        """Each node's part of the scores. Nodes of one colour in a graph share theirs equally."""
        shares = np.zeros((len(batch.nodes), self.task.outputs), np.float32)
        for colours in self._colours(batch):
            keys, groups = numbered(colours, batch.owners)
            own = _matches(batch, keys[None], self.keys.numpy()) @ self.weight.numpy()
            totals = np.zeros_like(own)
            np.add.at(totals, groups, own)
            shares += totals[groups] / np.bincount(groups)[groups, None]
        return shares

    def _keys(self, batch: GraphBatch) -> Ints:
        return np.stack([numbered(colours, batch.owners)[0] for colours in self._colours(batch)])

    def _colours(self, batch: GraphBatch) -> Hashes:
        labels = labels_of(batch.x, self.node_columns.numpy())
        edge_labels = labels_of(batch.edge_attr, self.edge_columns.numpy())
        return refined(labels, batch.links, edge_labels, min(int(self.rounds), self.options.depth))


def _matches(batch: GraphBatch, keys: Ints, known: Ints) -> sparse.csr_array:
    """(nodes, known keys), from each round's key for each node."""
    places = np.searchsorted(known, keys)
    rounds, nodes = np.nonzero(np.append(known, 0)[places] == keys)
    values = batch.sizes[batch.owners[nodes]].astype(np.float32) ** -0.5
    shape = len(batch.nodes), len(known)
    return sparse.csr_array((values, (nodes, places[rounds, nodes])), shape=shape)
