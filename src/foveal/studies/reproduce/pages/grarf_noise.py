"""GRARF's Figure 3: scores on Cora as noise is added."""

import math

from foveal.studies.reproduce.pages.cells import Cell, Cells, half_interval
from foveal.studies.reproduce.pages.page import METHOD_NAMES, Page, table
from foveal.studies.reproduce.pages.pictures import METHOD_COLOURS, label, legend_below, panels
from foveal.studies.reproduce.protocols import AMOUNTS, NOISE_METHODS

EXPERIMENTS = {"noise": ("Denoising", "r"), "stretch": ("Long distance", "λ")}
_MEANINGS = {
    "noise": "r noise nodes are added for each true one, and joined to true nodes at random, so "
    "that r / (1 + r) of true nodes' neighbours are noise.",
    "stretch": "Each edge becomes a path through a Poisson(λ) number of noise nodes.",
}


def figure_3(cells: Cells) -> Page:
    figure, axes = panels([list(EXPERIMENTS)], (10, 4), sharey=True)
    marks = {}
    blocks, rows = [
        "Test micro-F1 on Cora in percent: the mean ± half its 95% interval by Student's t, and in "
        "brackets the number of seeds. Each feature of a noise node is drawn from its own column. "
        "The paper gives curves and no numbers, so none stands beside these."
    ], []  # fmt: skip
    for noise, (title, symbol) in EXPERIMENTS.items():
        lines = []
        for place, method in enumerate(NOISE_METHODS):
            name, points = METHOD_NAMES[method], [cells[noise, x, method] for x in AMOUNTS]
            halves = [half_interval(cell.values("test")) for cell in points]
            lines.append([name, *map(_with_interval, points, halves)])
            for amount, cell, half in zip(AMOUNTS, points, halves, strict=True):
                row = {"experiment": title, "amount": amount, "method": name}
                rows.append(row | cell.as_row() | {"half_interval": half})
            if any(points):
                said = name + ", some runs missing" * any(cell.missing for cell in points)
                marks[said] = axes[noise].errorbar(
                    [amount + 0.015 * (place - 2) for amount in AMOUNTS],
                    [cell.mean for cell in points],
                    halves,
                    fmt="o--" if method == "mlp" else "o-",
                    ms=4,
                    elinewidth=0.8,
                    c=METHOD_COLOURS[method],
                )
        axes[noise].set_xticks(AMOUNTS)
        label(axes[noise], title, symbol, "micro-F1, %" * (noise == "noise"), legend=False)
        header = ["Method", *(f"{symbol} = {amount:g}" for amount in AMOUNTS)]
        blocks += [f"## {title}", _MEANINGS[noise], table(header, lines)]
    legend_below(figure, marks)
    return Page(blocks, rows, figure)


def _with_interval(cell: Cell, half: float) -> str:
    return str(cell) if math.isnan(half) else f"{cell.mean:.2f} ± {half:.2f} ({cell.count})"
