"""A table of measured scores, each with the published one beneath it."""

from collections.abc import Mapping, Sequence

from foveal.studies.reproduce.pages.cells import Cells
from foveal.studies.reproduce.pages.page import METHOD_NAMES, Page, table
from foveal.studies.reproduce.pages.pictures import beside_published
from foveal.studies.reproduce.published import Published
from foveal.studies.reproduce.sets import PUBLISHED_PPI, STAND_IN, TITLES


def is_rebuilt(cells: Cells, data: str) -> bool:
    sources = {run.source for cell in cells.values() for run in cell.runs if run.data == data}
    return data == "ppi" and not sources <= {PUBLISHED_PPI, STAND_IN}


def title_of(cells: Cells, data: str) -> str:
    return TITLES[data] + " (rebuilt copy)" * is_rebuilt(cells, data)


def ppi_remarks(cells: Cells) -> list[str]:
    remark = (
        "This copy of PPI is not the published one: it was rebuilt, and some nodes are missing. "
        "Its figures are not strictly comparable with the paper's."
    )
    return [remark] if is_rebuilt(cells, "ppi") else []


def score_table(
    cells: Cells, published: Mapping[tuple[str, str], Published], methods: Sequence[str], score: str
) -> Page:
    titles = {data: title_of(cells, data) for data, _ in cells}
    lines, rows = [], []
    for method in methods:
        name, keys = METHOD_NAMES[method], [(data, method) for data in titles]
        if keys[0] in cells:
            lines.append([f"**{name}**", "measured", *(cells[key] for key in keys)])
        if keys[0] in published:
            figures = (f"*{published[key]}*" if key in published else "" for key in keys)
            lines.append(["" if keys[0] in cells else name, "*published*", *figures])
        for key in keys:
            row: dict[str, object] = {"data": titles[key[0]], "method": name}
            row |= cells[key].as_row() if key in cells else {}
            if printed := published.get(key):
                row |= {"published_mean": printed.mean, "published_spread": printed.spread}
            rows.append(row)
    picture = beside_published(cells, published, titles, methods, f"{score}, %")
    legend = (
        f"Test {score} in percent: the mean ± the standard deviation, and in brackets the number "
        "of runs."
    )
    blocks = [legend, table(["Method", "", *titles.values()], lines), *_cut_short(cells)]
    return Page(blocks, rows, picture)


def _cut_short(cells: Cells) -> list[str]:
    late = [
        f"{METHOD_NAMES[method]} on {TITLES[data]} ({cell.cut_short} of {len(cell.records)})"
        for (data, method), cell in cells.items()
        if cell.cut_short
    ]
    remark = "These runs were at their best in the last tenth of their epochs, and more might help"
    return [f"{remark}: {'; '.join(late)}."] if late else []
