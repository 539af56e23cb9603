"""DRGNN's claims about accuracy."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean

from foveal.studies.reproduce.pages.cells import Cells, half_interval
from foveal.studies.reproduce.pages.claim import Case, Claim, Finding, judged
from foveal.studies.reproduce.pages.drgnn_table import TARGET, least_mean
from foveal.studies.reproduce.pages.page import METHOD_NAMES
from foveal.studies.reproduce.protocols import RIVALS, VARIANTS
from foveal.studies.reproduce.published import DRGNN_TABLE_1, QUOTED
from foveal.studies.reproduce.sets import GRAPH_SETS

_LEADS = (
    "It is set against DGCNN and GIN on the folds that they were run on, and against the quoted "
    "means of PSCN and CapsGNN."
)


def of_accuracy(cells: Cells, page: str) -> Iterator[Claim]:
    def on(sets: Sequence[str], needs: Sequence[str], test: Callable[[str], Finding]) -> list[Case]:
        return [
            judged(GRAPH_SETS[data], [cells[data, one] for one in needs], partial(test, data))
            for data in sets
        ]

    rivalry, others = ("linear", *RIVALS), ("mutag", "proteins")
    yield Claim(
        "DRGNN reaches the accuracies of Table 1",
        f"{TARGET} Both variants must meet this.",
        page,
        on(list(GRAPH_SETS), VARIANTS, partial(_reaches, cells)),
    )
    yield Claim(
        "It is the best of the methods compared on PTC, NCI1 and D&D",
        f"The linear variant leads every rival. {_LEADS}",
        page,
        on(("ptc_mr", "nci1", "dd"), rivalry, partial(_leads, cells, 0)),
    )
    yield Claim(
        "It is comparable with them on the other two sets",
        f"The linear variant trails no rival by 2 points or more. {_LEADS}",
        page,
        on(others, rivalry, partial(_leads, cells, -2)),
    )
    yield Claim(
        "There, its standard deviation is much lower",
        "Over the folds, that of the linear variant is under those quoted for PSCN and CapsGNN.",
        page,
        on(others, ("linear",), partial(_is_steadier, cells)),
    )
    yield Claim(
        "The linear variant matches LeakyReLU",
        "The 95% interval of LeakyReLU's lead, fold for fold, is not wholly above 0.",
        page,
        on(list(GRAPH_SETS), VARIANTS, partial(_linear_matches, cells)),
    )


def _reaches(cells: Cells, data: str) -> Finding:
    pairs = [(cells[data, one].mean, least_mean(data, one, cells[data, one])) for one in VARIANTS]
    figures = (
        f"{name} {mean:.2f}" + ("" if math.isnan(least) else f", a margin of {mean - least:+.3f}")
        for name, (mean, least) in zip(("linear", "LeakyReLU"), pairs, strict=True)
    )
    return all(mean >= least for mean, least in pairs), "; ".join(figures)


def _leads(cells: Cells, margin: float, data: str) -> Finding:
    own = cells[data, "linear"]
    leads = {one: fmean(gaps) for one in RIVALS if (gaps := own.leads(cells[data, one]))}
    leads |= {one: own.mean - mean for one, (mean, _) in _quoted(data).items()}
    figures = ", ".join(f"{lead:+.2f} against {METHOD_NAMES[one]}" for one, lead in leads.items())
    return min(leads.values()) > margin, figures


def _is_steadier(cells: Cells, data: str) -> Finding:
    own, theirs = cells[data, "linear"], [spread for _, spread in _quoted(data).values()]
    return own.spread < min(theirs), f"{own}, against ± {theirs[0]:.2f} and ± {theirs[1]:.2f}"


def _linear_matches(cells: Cells, data: str) -> Finding:
    if len(leads := cells[data, "leaky_relu"].leads(cells[data, "linear"])) < 2:
        return False, "too few folds for an interval"
    lead, half = fmean(leads), half_interval(leads)
    return lead <= half, f"LeakyReLU's lead is {lead:+.2f} ± {half:.2f}"


def _quoted(data: str) -> dict[str, tuple[float, float]]:
    return {one: DRGNN_TABLE_1[data, one] for one in QUOTED if (data, one) in DRGNN_TABLE_1}
