"""`auto` for nodes: fit a few models, and blend those that help on validation rows."""

from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from foveal.graph.arrays import Ints
from foveal.methods.blend import blend_shares
from foveal.methods.lineup import Entry, lineup
from foveal.methods.model import Model
from foveal.methods.table import find_method
from foveal.training.loop import Trainer
from foveal.training.options import Options
from foveal.training.problem import Inputs, Problem, Scorer, Shape
from foveal.training.tasks import Task


class Trial(NamedTuple):
    entry: Entry
    model: Model
    scores: Tensor


class AutoModel(Model):
    """`Σ share × scores` over its members. Scores are blended, so contributions still add up."""

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        self.members = nn.ModuleList()
        self.chosen: list[dict[str, Any]] = []
        self.verdict: list[str] = []

    @property
    def uses_labels(self) -> bool:
        return any(model.uses_labels for model in self._models())

    def scorer(self, inputs: Inputs) -> Scorer:
        return lambda rows: self.predict(inputs, rows)

    def predict(self, inputs: Inputs, rows: Ints, batch_size: int | None = None) -> Tensor:
        pairs = zip(self.chosen, self._models(), strict=True)
        parts = [one["share"] * model.predict(inputs, rows, batch_size) for one, model in pairs]
        return torch.stack(parts).sum(0)

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        def merit(scores: Tensor) -> float:
            return problem.merit(lambda _rows: scores) or 0.0

        trials: list[Trial] = []
        merits: dict[str, float] = {}
        for entry in lineup(problem, self.options, merits):
            model = self._build(entry.method, entry.changes)
            model.fit(problem, trainer, entry.name)
            if not len(problem.val):
                self._keep([Trial(entry, model, torch.empty(0))], [1.0])
                self.verdict = ["With no validation rows, nothing could be compared."]
                return
            trials.append(Trial(entry, model, model.predict(problem.val_inputs, problem.val)))
            merits[entry.name] = merit(trials[-1].scores)
        self._keep(trials, blend_shares([trial.scores for trial in trials], merit))
        plain = [trial.scores for trial in trials if not trial.entry.reads_graph]
        shares = blend_shares(plain, merit)
        table = torch.stack([share * one for share, one in zip(shares, plain, strict=True)]).sum(0)
        self.verdict = [_verdict(problem, self.predict(problem.val_inputs, problem.val), table)]

    def refitted(self, problem: Problem, trainer: Trainer, title: str) -> Self:
        blend = type(self)(self.shape, self.task, self.options)
        blend.chosen = self.chosen
        for one, model in zip(self.chosen, self._models(), strict=True):
            blend.members.append(model.refitted(problem, trainer, one["name"]))
        return blend

    def plan(self) -> dict[str, Any]:
        members = [
            one | {"options": model.options.to_json(), "plan": model.plan()}
            for one, model in zip(self.chosen, self._models(), strict=True)
        ]
        return {"members": members}

    def follow(self, plan: dict[str, Any]) -> None:
        for one in plan["members"]:
            model = self._build(one["method"], one["options"])
            model.follow(one["plan"])
            self.members.append(model)
            self.chosen.append(
                {"name": one["name"], "method": one["method"], "share": float(one["share"])}
            )

    def remarks(self) -> list[str]:
        ranked = sorted(self.chosen, key=lambda one: -one["share"])
        return [
            "Chosen: " + ", ".join(f"{one['name']} {one['share']:.0%}" for one in ranked),
            *self.verdict,
        ]

    def _models(self) -> list[Model]:
        return [member for member in self.members if isinstance(member, Model)]

    def _build(self, name: str, changes: dict[str, Any]) -> Model:
        method = find_method(name, "node")
        return method.build(self.shape, self.task, method.defaults.updated(changes))

    def _keep(self, trials: list[Trial], shares: list[float]) -> None:
        for (entry, model, _), share in zip(trials, shares, strict=True):
            if share:
                self.members.append(model)
                self.chosen.append({"name": entry.name, "method": entry.method, "share": share})


def _verdict(problem: Problem, blend: Tensor, table: Tensor) -> str:
    """Whether the blend's error is below the table's by more than chance and choosing explain."""
    task, y = problem.task, problem.y[problem.val]
    errors = [
        (task.expected(scores) - task.ideal(y)).square().nanmean(1) for scores in (blend, table)
    ]
    gains = errors[1] - errors[0]
    if len(gains) < 2 or gains.mean() <= 2 * gains.std() / len(gains) ** 0.5:
        return "The graph adds nothing measurable over the table alone on the validation rows."
    share = float(gains.mean() / errors[1].mean())
    return f"The graph helps: it removes {share:.0%} of the table's squared error in validation."
