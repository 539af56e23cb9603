"""What the pictures share. Each is a `Figure` of its own, so pyplot's state is never touched."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from foveal.studies.reproduce.pages.cells import Cells
from foveal.studies.reproduce.pages.page import METHOD_NAMES
from foveal.studies.reproduce.published import Published

# Okabe and Ito's, which the colour-blind can tell apart.
BLUE, ORANGE, GREEN, RED, GREY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#666666"
METHOD_COLOURS = {"mlp": GREY, "gcn": ORANGE, "gat": GREEN, "grarf": RED, "field": BLUE}


def panels(layout: list[list[str]], size: tuple[float, float], **how: Any) -> tuple[Figure, Any]:
    """A figure, and its axes by the names in `layout`."""
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplot_mosaic(layout, **how)  # type: ignore[arg-type]
    for one in axes.values():
        one.spines[["top", "right"]].set_visible(False)
        one.grid(color="#eeeeee")
        one.set_axisbelow(True)
    return figure, axes


def label(axes: Any, title: str, x: str, y: str = "", legend: bool = True) -> None:
    axes.set_title(title, fontsize=10)
    axes.set(xlabel=x, ylabel=y)
    if not axes.has_data():
        axes.text(0.5, 0.5, "not run yet", ha="center", color=GREY, transform=axes.transAxes)
        axes.xaxis.set_major_locator(NullLocator())
        axes.yaxis.set_major_locator(NullLocator())
    elif legend:
        axes.legend(fontsize=8, frameon=False)


def legend_below(figure: Figure, marks: Mapping[str, Any]) -> None:
    """One legend for all the panels, where it can cover no data."""
    if marks:
        figure.legend(marks.values(), marks, loc="outside lower center", ncols=5, frameon=False)


def beside_published(
    cells: Cells,
    published: Mapping[tuple[str, str], Published],
    titles: Mapping[str, str],
    methods: Sequence[str],
    score: str,
) -> Figure:
    """A panel for each set and a row for each method, with bars of one standard deviation."""
    figure, axes = panels([list(titles)], (12, 3.8), sharey=True)
    marks = {}
    for data, panel in axes.items():
        for row, method in enumerate(methods):
            if printed := published.get((data, method)):
                marks["published"] = panel.errorbar(
                    printed.mean, row - 0.15, xerr=printed.spread, fmt="D", ms=4, c=GREY, mfc="w"
                )
            if cell := cells.get((data, method)):
                name = "measured" + ", some runs missing" * bool(cell.missing)
                colour = ORANGE if cell.missing else BLUE
                marks[name] = panel.errorbar(
                    cell.mean, row + 0.15, xerr=cell.spread, fmt="o", ms=4.5, c=colour
                )
        panel.set_yticks(range(len(methods)), [METHOD_NAMES[method] for method in methods])
        panel.set_ylim(len(methods) - 0.5, -0.5)
        label(panel, titles[data], score, legend=False)
    legend_below(figure, marks)
    return figure
