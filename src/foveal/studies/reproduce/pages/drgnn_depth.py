"""DRGNN's Figure 1: validation loss at each depth; and weights against depth."""

from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from foveal.graph.arrays import Floats
from foveal.nn.drgnn import DRGNN
from foveal.nn.graph_recurrent import GraphRecurrent
from foveal.studies.reproduce.pages.cells import Cell, Cells
from foveal.studies.reproduce.pages.page import METHOD_NAMES, Page, table
from foveal.studies.reproduce.pages.pictures import BLUE, GREEN, ORANGE, RED, label, panels
from foveal.studies.reproduce.protocols import DEPTHS, DRGNN_SETTINGS, VARIANTS
from foveal.studies.reproduce.runs import COUNT

DIVERGENCE = (
    "A run diverges at the last epoch at which its loss, as a mean of nine epochs, is within 10% "
    "of its least."
)
_WINDOW, _RISE = 9, 1.1


class Course(NamedTuple):
    """A curve of validation loss, in four figures."""

    first: float
    settled: float
    """The mean of epochs 31 to 40."""
    jitter: float
    """The mean change from one epoch to the next."""
    diverges: int


class Weights(NamedTuple):
    convolutions_shared: int
    convolutions_unshared: int
    model_shared: int
    model_unshared: int


def course_of(cell: Cell) -> Course:
    losses = np.array(cell.values("val_losses")[0])
    smooth = _smoothed(losses)
    diverges = int(np.flatnonzero(smooth <= _RISE * smooth.min())[-1]) + 1
    return Course(losses[0], losses[:40][-10:].mean(), np.abs(np.diff(losses)).mean(), diverges)


def weights_at(depth: int, counted: Cell) -> Weights:
    """Of the model for NCI1; and of one that has a convolution and a norm for every step."""
    sizes, width = counted.records[0]["result"], DRGNN_SETTINGS["nci1"].width
    with torch.device("meta"):
        model = DRGNN(sizes["features"], sizes["classes"], width=width, depth=depth)
    more = [model.cell] * (depth - 2) + [model.norm] * (depth - 1)
    unshared = nn.ModuleList([model, *map(deepcopy, more)])
    totals = [sum(one.numel() for one in module.parameters()) for module in (model, unshared)]
    dense = sum(one.numel() for one in model.readout.parameters())
    return Weights(totals[0] - dense, totals[1] - dense, *totals)


def recurrent_weights(depth: int, counted: Cell) -> int:
    """Of Foveal's own network for whole graphs, at the paper's width."""
    sizes, width = counted.records[0]["result"], DRGNN_SETTINGS["nci1"].width
    with torch.device("meta"):
        model = GraphRecurrent(sizes["features"], sizes["classes"], width=width, depth=depth)
    return sum(one.numel() for one in model.parameters())


def figure_1(cells: Cells) -> Page:
    figure, axes = panels([[*VARIANTS, "weights"]], (13, 4))
    axes[VARIANTS[1]].sharey(axes[VARIANTS[0]])
    lines: list[list[object]] = []
    rows = []
    for variant in VARIANTS:
        name = METHOD_NAMES[variant]
        for depth, colour in zip(DEPTHS, (ORANGE, GREEN, BLUE, RED), strict=True):
            if not (cell := cells[variant, depth]):
                lines.append([name, depth, "not run", "", "", ""])
                continue
            (losses,), (*figures, diverges) = cell.values("val_losses"), course_of(cell)
            epochs = range(1, len(losses) + 1)
            axes[variant].plot(epochs, losses, c=colour, lw=0.6, alpha=0.35)
            axes[variant].plot(epochs, _smoothed(losses), c=colour, label=f"k = {depth}")
            lines.append([name, depth, *(f"{one:.3f}" for one in figures), diverges])
            rows += [
                {"method": name, "depth": depth, "epoch": epoch, "validation_loss": loss}
                for epoch, loss in zip(epochs, losses, strict=True)
            ]
        label(axes[variant], f"{name}, on NCI1", "epoch", "validation loss")
    header = ["Method", "k", "First epoch", "Epochs 31 to 40", "Change an epoch", "Diverges at"]
    opening = (
        "Negative log likelihood on the validation graphs of NCI1's first fold, after each epoch, "
        "with the paper's settings and no early stopping. Each curve is one run; the bold line is "
        f"its mean over nine epochs. {DIVERGENCE} The paper gives curves and no numbers."
    )
    weights = _against_depth(cells["nci1", COUNT], axes["weights"])
    return Page([opening, table(header, lines), *weights.blocks], rows + weights.rows, figure)


def _against_depth(counted: Cell, axes: Any) -> Page:
    weights = {depth: weights_at(depth, counted) for depth in DEPTHS} if counted else {}
    names = [name.replace("_", ", ") for name in Weights._fields]
    for name, counts in zip(names, np.array([*weights.values()]).T, strict=False):
        style, colour = "o--" if "unshared" in name else "o-", RED if "model" in name else BLUE
        axes.plot(DEPTHS, counts / 1e6, style, ms=4, c=colour, label=name)
    axes.set_xticks(DEPTHS)
    label(axes, "Weights against depth", "k", "millions of weights")
    blocks = [
        "## Weights against depth",
        "Counted in the module for NCI1. *Unshared* gives every step a convolution and a norm of "
        "its own. The rest of the model is its dense layers, which read what every step pools.",
        table(["k", *names], [[k, *(f"{n:,}" for n in one)] for k, one in weights.items()]),
    ]
    return Page(blocks, [{"depth": depth} | one._asdict() for depth, one in weights.items()])


def _smoothed(losses: Floats) -> Floats:
    """A centred mean, over fewer epochs near the ends."""
    half = _WINDOW // 2
    return np.array([np.mean(losses[max(n - half, 0) : n + half + 1]) for n in range(len(losses))])
