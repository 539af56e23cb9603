"""`field`: each node is predicted from a few nearby nodes, chosen for it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import cast

import numpy as np
import torch
from torch import Tensor

from foveal.fields.induced import InducedEvaluator
from foveal.fields.lessons import Lessons
from foveal.fields.opinions import FOLDS, beliefs_of, fit_opinions
from foveal.fields.pools import Pools, Surroundings, rarity_of
from foveal.fields.readings import TRAITS, Beliefs, read_nodes
from foveal.fields.selection import best_slots, connect
from foveal.fields.stepwise import StepwiseConstructor
from foveal.graph.arrays import Ints
from foveal.graph.fields import Fields
from foveal.kernels.sparse import SparseRows
from foveal.methods.field_reasons import field_reasons
from foveal.methods.model import Model
from foveal.methods.reasons import Explainer, Reasons, ScoringExplainer, contrast
from foveal.nn.additive import AdditiveEvaluator, Reading
from foveal.nn.folded import FoldedMLP
from foveal.nn.inputs import as_features
from foveal.training.loop import Trainer, batched
from foveal.training.options import Options
from foveal.training.problem import Inputs, Problem, Scorer, Shape
from foveal.training.tasks import Task

# The share of training centres shown no labels, so that the model also works where there are none.
_BLIND = 0.1


class FieldModel(Model):
    """Three stages, each trained on the frozen ones before it: opinions, constructor, evaluator.

    The pair scorer is an additive evaluator over the whole pool. Its weights rank the candidates,
    and its loss is the Q-learner's reward.
    """

    rarity: Tensor

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        self.register_buffer("rarity", torch.ones(shape.features))
        self.opinions = FoldedMLP(
            shape.features,
            task.outputs,
            FOLDS,
            options.width,
            options.dropout,
            options.input_dropout,
        )
        self.pair_scorer = AdditiveEvaluator(TRAITS, task.outputs)
        self.stepwise = None
        if options.constructor == "q-learning":
            self.stepwise = StepwiseConstructor(TRAITS, task, options.field_size)
        self.evaluator: AdditiveEvaluator | InducedEvaluator
        if options.evaluator == "additive":
            self.evaluator = AdditiveEvaluator(TRAITS, task.outputs)
        else:
            self.evaluator = InducedEvaluator(TRAITS, task.outputs, options.depth)
        self.pool_size = max(options.pool_size, options.field_size + 1)

    @property
    def uses_labels(self) -> bool:
        return self.options.evidence

    def scorer(self, inputs: Inputs) -> Scorer:
        around, beliefs = self._surroundings(inputs), self._beliefs(inputs)

        def score(rows: Ints) -> Tensor:
            pools = around.pools(rows, self.pool_size)
            slots = self._choose(self._read(pools, beliefs))
            return self._evaluate(self._read(pools.slots(slots), beliefs), pools, slots, inputs)

        return score

    def explainer(self, inputs: Inputs) -> Explainer:
        around, evidence = self.eval()._surroundings(inputs), self._evidence(inputs)

        @lru_cache(1)
        def field_of(row: int) -> tuple[Pools, Tensor, Reading]:
            # Only the pool is asked for opinions, so these beliefs are numbered by slot.
            pools = around.pools(np.array([row]), self.pool_size)
            nodes = pools.nodes[0].clamp(min=0).numpy()
            opinions = self.opinions(as_features(inputs.x[nodes])).mean(1, keepdim=True)
            beliefs = Beliefs(opinions, evidence[nodes], torch.zeros(len(nodes), dtype=torch.int64))
            slots = self._choose(read_nodes(pools, *beliefs.of(torch.arange(len(nodes))[None])))
            return pools, slots, read_nodes(pools.slots(slots), *beliefs.of(slots))

        @torch.no_grad()
        def scores(row: int) -> Tensor:
            pools, slots, reading = field_of(row)
            return self._evaluate(reading, pools, slots, inputs)[0]

        @torch.no_grad()
        def explain(row: int, output: int) -> Reasons:
            (pools, slots, reading), direction = field_of(row), contrast(self.task, output)
            evaluator: Callable[[Reading], Tensor] = self.evaluator
            if not isinstance(evaluator, AdditiveEvaluator):
                evaluator = partial(self._evaluate, pools=pools, slots=slots, inputs=inputs)
            return field_reasons(
                evaluator, self.opinions, inputs.x, pools, slots, reading, direction
            )

        return ScoringExplainer(scores, explain)

    @torch.no_grad()
    def embed(self, inputs: Inputs, rows: Ints, batch_size: int | None = None) -> Tensor:
        """The opinion networks' hidden units, averaged over the field by the nodes' weights."""
        around, beliefs = self._surroundings(inputs), self.eval()._beliefs(inputs)
        additive = isinstance(self.evaluator, AdditiveEvaluator)
        weigher = cast(AdditiveEvaluator, self.evaluator) if additive else self.pair_scorer

        def vectors(rows: Ints) -> Tensor:
            pools = around.pools(rows, self.pool_size)
            fields = pools.slots(self._choose(self._read(pools, beliefs)))
            shares = weigher.weigh(self._read(fields, beliefs))[0].softmax(1)
            means, read = SparseRows.from_padded(fields.nodes, len(inputs.graph)).compact()
            hidden = self.opinions.hidden(as_features(inputs.x[read.numpy()]))
            return means.with_values(shares[fields.nodes >= 0]) @ hidden

        return batched(vectors, batch_size or self.options.batch_size)(rows)

    @torch.no_grad()
    def fields(self, inputs: Inputs, rows: Ints) -> tuple[Fields, Tensor]:
        """The fields of some nodes, and which of their members are read and are not relays."""
        pools = self._surroundings(inputs).pools(rows, self.pool_size)
        return connect(pools, self._choose(self._read(pools, self.eval()._beliefs(inputs))))

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        self.rarity = rarity_of(problem.inputs.x[problem.train])
        folds = fit_opinions(self.opinions, problem, self.options, trainer, f"{title}, opinions")
        blind = trainer.rng.random(len(problem.train)) < _BLIND
        train = self._lessons(problem.inputs, problem.train, blind, folds)
        val = self._lessons(
            problem.val_inputs, problem.val, np.zeros(len(problem.val), bool), folds
        )

        # These networks are tiny, so many centres need few epochs.
        epochs = min(self.options.epochs, max(4, min(20, 120_000 // len(problem.train))))
        stage = replace(self.options, epochs=epochs, patience=0, rate=0.01, schedule="cosine")
        scorers = (self._pool_scorer(lessons) for lessons in (train, val))
        trainer.minimise(f"{title}, pair scorer", self.pair_scorer, stage, problem, *scorers)
        if self.stepwise is not None:
            self._fit_stepwise(problem, train, val, stage, trainer, f"{title}, Q-learning")
        if isinstance(self.evaluator, AdditiveEvaluator):
            self.evaluator.load_state_dict(self.pair_scorer.state_dict())
            stage = replace(stage, epochs=(epochs + 1) // 2, rate=0.003)
        score = self._field_scorer(train, problem.inputs)
        val_score = self._field_scorer(val, problem.val_inputs)
        trainer.minimise(f"{title}, evaluator", self.evaluator, stage, problem, score, val_score)

    def _fit_stepwise(
        self,
        problem: Problem,
        train: Lessons,
        val: Lessons,
        stage: Options,
        trainer: Trainer,
        title: str,
    ) -> None:
        learner = self.stepwise
        assert learner is not None

        def epoch(number: int) -> Iterator[Tensor]:
            epsilon = max(stage.exploration_floor, 1 - 2 * number / stage.epochs)
            for rows in trainer.batches(problem.train, stage):
                answers = problem.y[rows], problem.weights[rows]
                yield learner.loss(self.pair_scorer, train.reading(rows), *answers, epsilon)

        def score(rows: Ints) -> Tensor:
            reading = val.reading(rows)
            chosen = torch.zeros_like(reading.present).scatter(
                1, self._choose(reading).clamp(min=0), True
            )
            return self.pair_scorer(reading._replace(present=chosen))

        trainer.run(title, learner, stage, epoch, lambda: problem.merit(batched(score, 1024)))

    def _pool_scorer(self, lessons: Lessons) -> Scorer:
        return lambda rows: self.pair_scorer(lessons.reading(rows))

    def _field_scorer(self, lessons: Lessons, inputs: Inputs) -> Scorer:
        slots = lessons.choices(self._choose)
        fields = lessons.narrowed(slots)
        return lambda rows: self._evaluate(
            fields.reading(rows), lessons.pools_of(rows), slots[lessons.places[rows]], inputs
        )

    def _choose(self, reading: Reading) -> Tensor:
        if self.stepwise is not None:
            return self.stepwise(self.pair_scorer, reading)
        return best_slots(self.pair_scorer.weigh(reading)[0], self.options.field_size)

    def _evaluate(self, reading: Reading, pools: Pools, slots: Tensor, inputs: Inputs) -> Tensor:
        if isinstance(self.evaluator, AdditiveEvaluator):
            return self.evaluator(reading)
        return self.evaluator(reading, pools, slots, inputs.graph.neighbours[0])

    def _lessons(self, inputs: Inputs, rows: Ints, blind: np.ndarray, folds: Tensor) -> Lessons:
        pools = self._surroundings(inputs).pools(rows, self.pool_size)
        return Lessons(rows, pools, blind, self._beliefs(inputs, folds))

    def _read(self, pools: Pools, beliefs: Beliefs) -> Reading:
        return read_nodes(pools, *beliefs.of(pools.nodes))

    def _surroundings(self, inputs: Inputs) -> Surroundings:
        return Surroundings(inputs.graph.neighbours[0], inputs.x, self.rarity.numpy())

    def _beliefs(self, inputs: Inputs, folds: Tensor | None = None) -> Beliefs:
        return beliefs_of(self.opinions, inputs, self._evidence(inputs), folds)

    def _evidence(self, inputs: Inputs) -> Tensor:
        known = inputs.known if self.options.evidence else None
        return self.task.evidence(self.task.blank(len(inputs.graph)) if known is None else known)
