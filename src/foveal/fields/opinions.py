"""What each node's own features say, learned so that a centre's label never comes back to it."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from foveal.fields.readings import Beliefs
from foveal.graph.arrays import Ints
from foveal.nn.folded import FoldedMLP
from foveal.nn.inputs import as_features
from foveal.training.loop import Trainer, batched
from foveal.training.options import Options
from foveal.training.problem import Inputs, Problem
from foveal.training.tasks import weighted_mean

FOLDS = 4


def fit_opinions(
    network: FoldedMLP, problem: Problem, options: Options, trainer: Trainer, title: str
) -> Tensor:
    """Train each of the networks without one fold of the training nodes. Gives each node's fold."""
    folds = torch.full((len(problem.y),), FOLDS)
    folds[problem.train] = torch.from_numpy(trainer.rng.permutation(len(problem.train)) % FOLDS)

    def epoch(_number: int) -> Iterator[Tensor]:
        for rows in trainer.batches(problem.train, options):
            scores, y = network(as_features(problem.inputs.x[rows])), problem.y[rows]
            losses = problem.task.losses(scores, y[:, None].expand(-1, FOLDS, *y.shape[1:]))
            allowed = folds[rows, None] != torch.arange(FOLDS)
            yield weighted_mean(losses, problem.weights[rows, None] * allowed)

    def score(rows: Ints) -> Tensor:
        return network(as_features(problem.val_inputs.x[rows])).mean(1)

    trainer.run(title, network, options, epoch, lambda: problem.merit(batched(score, 4096)))
    return folds


@torch.no_grad()
def beliefs_of(
    network: FoldedMLP, inputs: Inputs, evidence: Tensor, folds: Tensor | None = None
) -> Beliefs:
    """Without `folds`, every centre is given the networks' mean."""
    nodes = np.arange(len(inputs.graph))
    each = batched(lambda rows: network(as_features(inputs.x[rows])), 4096)(nodes)
    opinions = torch.cat([each, each.mean(1, keepdim=True)], 1)
    return Beliefs(opinions, evidence, torch.full((len(nodes),), FOLDS) if folds is None else folds)
