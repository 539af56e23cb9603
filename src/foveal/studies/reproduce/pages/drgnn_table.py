"""DRGNN's Table 1, and how near it Foveal's `drgnn` must come."""

from foveal.studies.reproduce.pages.cells import Cell, Cells
from foveal.studies.reproduce.pages.page import METHOD_NAMES, Page, table
from foveal.studies.reproduce.pages.scores import score_table
from foveal.studies.reproduce.protocols import DRGNN_SETTINGS, RIVALS, VARIANTS
from foveal.studies.reproduce.published import DRGNN_TABLE_1, QUOTED
from foveal.studies.reproduce.sets import GRAPH_SETS, STAND_IN

TARGET = (
    "The mean is no more than 2 points under the published one on NCI1, and no more than one "
    "standard deviation over the folds under it on the other four sets."
)


def least_mean(data: str, variant: str, cell: Cell) -> float:
    """The lowest that meets the target."""
    return DRGNN_TABLE_1[data, variant].mean - (2 if data == "nci1" else cell.spread)


def table_1(cells: Cells) -> Page:
    page = score_table(cells, DRGNN_TABLE_1, (*QUOTED, *RIVALS, *VARIANTS), "accuracy")
    remark = (
        "PSCN and CapsGNN are quoted from the paper, and were not run. The measured spread is over "
        "folds; that published for DRGNN is too small to be, and is likely over repeats. Every "
        "method reads node labels alone, and its epoch is chosen on the fold's validation graphs."
    )
    settings = [
        [title, cells[data, "linear"].runs[0].source, width, f"{depths[0]}, {depths[1]}", *rest]
        for data, title in GRAPH_SETS.items()
        for width, depths, *rest in [DRGNN_SETTINGS[data]]
    ]
    header = ["Data", "Folds", "m", "k (linear, LeakyReLU)", "Rate", "Decay", "Batch", "Epochs"]
    targets = [_target(cells[data, one], data, one) for data in GRAPH_SETS for one in VARIANTS]
    blocks = [
        *page.blocks,
        remark,
        "## The target",
        TARGET,
        table(["Data", "Method", "Measured", "Published", "At least", "Margin", "Met"], targets),
        "## The paper's settings",
        table(header, settings),
    ]
    return page._replace(blocks=blocks)


def _target(cell: Cell, data: str, variant: str) -> list[object]:
    row = [GRAPH_SETS[data], METHOD_NAMES[variant], cell, DRGNN_TABLE_1[data, variant]]
    if cell.missing or cell.runs[0].source == STAND_IN:
        return [*row, "", "", "not yet measured"]
    least = least_mean(data, variant, cell)
    margin = cell.mean - least
    return [*row, f"{least:.2f}", f"{margin:+.3f}", "yes" if margin >= 0 else "**no**"]
