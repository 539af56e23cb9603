"""`grarf`, and its control `random-field`."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from foveal.fields.exploration import fixed_draws, fresh_draws, random_policy
from foveal.fields.q_learning import QLearner
from foveal.fields.rewards import SHAPINGS, Potentials, episode_rewards
from foveal.graph.averages import MEANS_BYTES
from foveal.graph.devices import CPU, Index
from foveal.graph.fields import Fields, Policy, closed_neighbourhoods, grow
from foveal.graph.lazy_rows import is_sparse, whole
from foveal.kernels.sparse import SparseRows
from foveal.methods.field_reasons import sage_reasons
from foveal.methods.model import Model, for_both
from foveal.methods.reasons import Explainer, Reasons, contrast
from foveal.methods.whole_graph import row_floats
from foveal.nn.constructor import GreedyPolicy
from foveal.nn.grarf import GRARF
from foveal.nn.inputs import Features, as_features, as_links
from foveal.nn.sage import SageEvaluator
from foveal.training.loop import Trainer, batched
from foveal.training.options import Options
from foveal.training.problem import Inputs, Problem, Scorer, Shape
from foveal.training.tasks import Task


class View(NamedTuple):
    x: Features
    neighbourhoods: SparseRows

    @classmethod
    def of(cls, inputs: Inputs, device: torch.device) -> Self:
        links = inputs.graph.links
        neighbourhoods = closed_neighbourhoods(as_links(links).edge_index, links.size).to(device)
        return cls(as_features(whole(inputs.x), device), neighbourhoods)

    def centres(self, rows: Index) -> Tensor:
        return torch.as_tensor(rows, device=self.neighbourhoods.indptr.device)

    def read(self, evaluator: nn.Module, fields: Fields) -> Tensor:
        return evaluator(self.x, fields.centres, fields.means(len(self.x)))

    def scorer(self, evaluator: nn.Module, policy: Policy, steps: int) -> Scorer:
        return lambda rows: self.read(evaluator, grow(policy, self.centres(rows), steps))

    def direct_scorer(self, evaluator: nn.Module) -> Scorer:
        """Takes each node's direct neighbours as its field."""

        def score(rows: Index) -> Tensor:
            centres = self.centres(rows)
            return evaluator(self.x, centres, self.neighbourhoods[centres].averaging())

        return score


class GrownFieldModel(Model):
    """A policy grows each node's field, and a `SageEvaluator` reads it."""

    smaller = "lower --width, or use --method field"

    @abstractmethod
    def halves(self, view: View) -> tuple[Policy, SageEvaluator]:
        """The policy of prediction, and the evaluator."""

    def scorer(self, inputs: Inputs) -> Scorer:
        return self._fixed_scorer(View.of(inputs, self.device))

    def working_bytes(self, inputs: Inputs, training: bool) -> int:
        # The constructor, and in training its target too, holds a few vectors for every node.
        features = 0 if is_sparse(inputs.x) else 2 * inputs.x.shape[1]
        if training:  # The means over neighbours, which fill more of a row than its own features.
            degree = 1 + 2 * inputs.graph.num_edges // max(len(inputs.graph), 1)
            features += 3 * min(inputs.x.shape[1], degree * row_floats(inputs.x))
        nodes = 4 * len(inputs.graph) * (features + (8 if training else 4) * self.options.width)
        edges = MEANS_BYTES * inputs.graph.num_edges
        return nodes + edges + super().working_bytes(inputs, training)

    def embedder(self, inputs: Inputs, batch_size: int | None = None) -> Scorer:
        view = View.of(inputs, self.device)
        policy, evaluator = self.eval().halves(view)
        hidden = view.scorer(evaluator.layer, policy, self.options.field_size)
        return self._in_batches(hidden, batch_size)

    def explainer(self, inputs: Inputs) -> Explainer:
        policy, evaluator = self.eval().halves(View.of(inputs, self.device))

        def explain(row: int, output: int) -> Reasons:
            fields = grow(policy, torch.tensor([row]), self.options.field_size)
            return sage_reasons(evaluator, inputs.x, fields, contrast(self.task, output))

        return explain

    def _fixed_scorer(self, view: View) -> Scorer:
        policy, evaluator = self.halves(view)
        return view.scorer(evaluator, policy, self.options.field_size)


class GRARFModel(GrownFieldModel):
    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        self.network = GRARF(
            shape.features,
            task.outputs,
            width=options.width,
            field_size=options.field_size,
            head=options.head,
            dropout=options.dropout,
            input_dropout=options.input_dropout,
        )

    def halves(self, view: View) -> tuple[Policy, SageEvaluator]:
        return GreedyPolicy(self.network.constructor, *view), self.network.evaluator

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        options, evaluator = self.options, self.network.evaluator
        view, val_view = for_both(partial(View.of, device=self.device), problem)
        _pretrain(title, evaluator, options, problem, trainer, view, val_view)
        learner = QLearner(self.network.constructor, *view, options, trainer.rng)
        x = whole(problem.inputs.x) if self.device == CPU else view.x
        potentials = Potentials(x, view.neighbourhoods.sizes - 1)
        shaping = SHAPINGS[options.shaping](potentials, options.discount)

        def alternate(epoch: int) -> Iterator[Tensor]:
            # Batches are not shared, so that a team's members all remember the same episodes.
            for rows in trainer.whole_batches(problem.train, options, self.device):
                moves = learner.play(view.centres(rows), epoch)
                fields = moves[-1].outcome
                with torch.no_grad():
                    losses = self.task.losses(view.read(evaluator.eval(), fields), problem.y[rows])
                learner.remember(moves, episode_rewards(moves, shaping, losses))
                for _ in range(options.constructor_steps):
                    yield learner.loss()
                yield problem.loss(view.read(evaluator.train(), fields), rows)

        def merit() -> float | None:
            score = self._fixed_scorer(val_view)
            return problem.merit(batched(score, options.batch_size, self.device))

        trainer.run(title, self, options, alternate, merit, carried=learner)


class RandomFieldModel(GrownFieldModel):
    """GRARF with every action drawn at random: afresh in training, by a hash in prediction."""

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        self.evaluator = SageEvaluator(
            shape.features, options.width, task.outputs, options.dropout, options.input_dropout
        )

    def halves(self, view: View) -> tuple[Policy, SageEvaluator]:
        return random_policy(view.neighbourhoods, fixed_draws), self.evaluator

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        view, val_view = for_both(partial(View.of, device=self.device), problem)
        _pretrain(title, self.evaluator, self.options, problem, trainer, view, val_view)
        policy = random_policy(view.neighbourhoods, fresh_draws(trainer.rng))
        score = view.scorer(self.evaluator, policy, self.options.field_size)
        trainer.minimise(title, self, self.options, problem, score, self._fixed_scorer(val_view))


def _pretrain(
    title: str,
    evaluator: nn.Module,
    options: Options,
    problem: Problem,
    trainer: Trainer,
    *views: View,
) -> None:
    scorers = (view.direct_scorer(evaluator) for view in views)
    trainer.minimise(f"{title}, direct neighbours", evaluator, options, problem, *scorers)
