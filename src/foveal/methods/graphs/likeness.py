"""`kernel`: kernel ridge regression on summaries, against a bounded number of landmark graphs."""

from itertools import product

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor

from foveal.graph.arrays import Floats, Ints, at_most
from foveal.methods.graphs.batch import edge_width
from foveal.methods.graphs.closed_form import TabledModel, rows_to_fit
from foveal.methods.graphs.summaries import detail_columns, summarise
from foveal.training.loop import Trainer
from foveal.training.options import Options
from foveal.training.problem import Inputs, Problem, Scorer, Shape
from foveal.training.ridge import fit_ridge
from foveal.training.tasks import Task

_SHARPNESSES = (0.5, 2.0)
_MOST_COLUMNS = 256
_JITTER = 1e-3


class LikenessModel(TabledModel):
    """`bias + Σ_l weight_l k(g, l)` over at most `width` landmarks `l` (Nyström's method), where

    k = (1 − mix) exp(−sharpness |s_g − s_l|₁) + mix Tanimoto(fingerprint_g, fingerprint_l)
    """

    columns: Tensor
    centre: Tensor
    scale: Tensor
    landmarks: Tensor
    fingerprints: Tensor
    sharpness: Tensor
    mix: Tensor
    weight: Tensor
    bias: Tensor

    def __init__(self, shape: Shape, task: Task, options: Options) -> None:
        super().__init__(shape, task, options)
        for name in ("centre", "scale", "landmarks", "sharpness", "mix", "weight", "bias"):
            self.register_buffer(name, torch.zeros(0))
        self.register_buffer("columns", torch.zeros(0, dtype=torch.int64))
        self.register_buffer("fingerprints", torch.zeros(0, dtype=torch.uint8))

    def scorer(self, inputs: Inputs) -> Scorer:
        def score(graphs: Ints) -> Tensor:
            apart, alike = self._compared(*summarise(inputs, graphs, self.columns.numpy()))
            return self.bias + _kernel(apart, alike, self.sharpness, self.mix) @ self.weight

        return score

    def fit(self, problem: Problem, trainer: Trainer, title: str) -> None:
        train, rows = rows_to_fit(problem, trainer.rng)
        self.columns = torch.from_numpy(problem.fullest_columns(_MOST_COLUMNS))
        seed = int(trainer.rng.integers(2**31))
        summaries, fingerprints = summarise(problem.val_inputs, rows, self.columns.numpy())
        chosen = at_most(np.arange(len(train)), self.options.width, trainer.rng)
        seen = _compressed(summaries[: len(train)])
        spread = seen.std(0, correction=0)
        self.centre, self.scale = seen.mean(0), torch.where(spread > 1e-4, 1 / spread, 0)
        self.fingerprints = torch.from_numpy(np.packbits(fingerprints[chosen] > 0, axis=1))
        tried = []
        for scale, mixes in self._views():
            self.scale = scale
            self.landmarks = self._standard(summaries[chosen])
            apart, alike = self._compared(summaries, fingerprints)
            unit = apart[chosen].mean().clamp(min=1e-6)
            for sharpness, mix in product(_SHARPNESSES, mixes):
                self.sharpness, self.mix = sharpness / unit, torch.tensor(mix)
                kernel = _kernel(apart, alike, self.sharpness, self.mix)
                whitening = _whitening(kernel[chosen])
                linear = fit_ridge((kernel @ whitening).numpy(), rows, problem, seed)
                self.weight, self.bias = whitening @ linear.weight, linear.bias
                tried.append((linear.error, self.state_dict()))
        self.load_state_dict(min(tried, key=lambda one: one[0])[1], assign=True)
        trainer.progress.say(f"{title}: kept {len(chosen)} landmarks")

    def _views(self) -> list[tuple[Tensor, tuple[float, ...]]]:
        """The scales of the summary's columns to try, each with its mixes."""
        if self.shape.molecular:
            return [(self.scale, (0.0, 0.5))]
        brief = self.scale.clone()
        brief[detail_columns(len(self.columns), edge_width(self.shape))] = 0
        return [(self.scale, (0.0,)), (brief, (0.0,))]

    def _compared(self, summaries: Floats, fingerprints: Floats) -> tuple[Tensor, Tensor]:
        """For each graph and landmark, their distance and their fingerprints' likeness."""
        apart = cdist(self._standard(summaries).numpy(), self.landmarks.numpy(), "cityblock")
        ours = torch.from_numpy(fingerprints > 0).float()
        theirs = torch.from_numpy(np.unpackbits(self.fingerprints.numpy(), axis=1)).float()
        both = ours @ theirs.T
        either = ours.sum(1, keepdim=True) + theirs.sum(1) - both
        return torch.from_numpy(apart).float(), both / either.clamp(min=1)

    def _standard(self, summaries: Floats) -> Tensor:
        return ((_compressed(summaries) - self.centre) * self.scale).clamp(-4, 4)


def _compressed(values: Floats) -> Tensor:
    return torch.from_numpy(np.sign(values) * np.log1p(np.abs(values)))


def _kernel(apart: Tensor, alike: Tensor, sharpness: Tensor, mix: Tensor) -> Tensor:
    return torch.lerp((-sharpness * apart).exp(), alike, mix)


def _whitening(among: Tensor) -> Tensor:
    """`W` with `W Wᵀ` the inverse of the landmarks' own kernel matrix."""
    unit = torch.eye(len(among), dtype=torch.float64)
    lower = torch.linalg.cholesky(among.double() + _JITTER * unit)
    return torch.linalg.solve_triangular(lower, unit, upper=False).T.float()
