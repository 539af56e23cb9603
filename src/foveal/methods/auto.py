"""`auto` for nodes: fit a few models, and blend those that help on validation rows."""

import torch
from torch import Tensor

from foveal.methods.blend import blend_shares
from foveal.methods.ensemble import Ensemble, Trial
from foveal.methods.lineup import lineup
from foveal.methods.model import Model
from foveal.training.loop import Trainer
from foveal.training.problem import Problem


class AutoModel(Ensemble):
    level = "node"
    verdict: tuple[str, ...] = ()
    table_only: tuple[tuple[str, float, Model], ...] = ()
    """The best blend of the models that read no edges, for the report. It is not saved."""

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        def merit(scores: Tensor) -> float:
            return problem.merit(lambda _rows: scores) or 0.0

        trials: list[Trial] = []
        merits: dict[str, float] = {}
        for entry in lineup(problem, self.options, merits):
            trials.append(self._tried(entry, problem, trainer))
            if not len(problem.val):
                self._keep(trials, [1.0])
                self.verdict = ("With no validation rows, nothing could be compared.",)
                return
            merits[entry.name] = merit(trials[-1].scores)
        self._keep(trials, blend_shares([trial.scores for trial in trials], merit))
        plain = [trial for trial in trials if not trial.entry.reads_graph]
        pairs = list(zip(blend_shares([one.scores for one in plain], merit), plain, strict=True))
        self.table_only = tuple(
            (one.entry.method, share, one.model) for share, one in pairs if share
        )
        table = torch.stack([share * one.scores for share, one in pairs]).sum(0)
        self.verdict = (_verdict(problem, self.predict(problem.val_inputs, problem.val), table),)

    def remarks(self) -> list[str]:
        return [*super().remarks(), *self.verdict]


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
