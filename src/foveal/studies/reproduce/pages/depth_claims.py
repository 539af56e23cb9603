"""DRGNN's claims about depth."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations

from foveal.studies.reproduce.pages.cells import Cell, Cells
from foveal.studies.reproduce.pages.claim import Case, Claim, Finding, judged
from foveal.studies.reproduce.pages.drgnn_depth import (
    DIVERGENCE,
    course_of,
    recurrent_weights,
    weights_at,
)
from foveal.studies.reproduce.pages.page import METHOD_NAMES
from foveal.studies.reproduce.protocols import DEPTHS, VARIANTS
from foveal.studies.reproduce.runs import COUNT

_RISES = "greater at the deeper k in at least five of the six pairs of depths"


def of_depth(cells: Cells, page: str) -> Iterator[Claim]:
    def figures(variant: str, name: str) -> list[float]:
        return [getattr(course_of(cells[variant, depth]), name) for depth in DEPTHS]

    def of_curves(name: str, rule: Callable[[Sequence[float]], bool]) -> list[Case]:
        def test(variant: str) -> Finding:
            return rule(values := figures(variant, name)), _by_depth(values)

        return [
            judged(METHOD_NAMES[one], [cells[one, depth] for depth in DEPTHS], partial(test, one))
            for one in VARIANTS
        ]

    def is_calmer() -> Finding:
        linear, leaky = (figures(variant, "jitter") for variant in VARIANTS)
        calmer = sum(own < other for own, other in zip(leaky, linear, strict=True))
        return calmer >= 3, f"linear {_by_depth(linear)}; LeakyReLU {_by_depth(leaky)}"

    def grows_by(most: float, *counters: tuple[str, Callable[[int, Cell], int]]) -> list[Case]:
        def test(name: str, count: Callable[[int, Cell], int]) -> Finding:
            counts = [count(depth, cells["nci1", COUNT]) for depth in DEPTHS]
            return max(counts) <= most * counts[0], f"`{name}` {_by_depth(counts)}"

        return [judged("NCI1", [cells["nci1", COUNT]], *(partial(test, *one) for one in counters))]

    yield Claim(
        "Deeper networks start from a worse loss",
        f"The validation loss after one epoch is {_RISES}.",
        page,
        of_curves("first", _rises),
    )
    yield Claim(
        "After 30 to 40 epochs the loss is very close at all depths",
        "Over epochs 31 to 40, the greatest mean loss is within 10% of the least.",
        page,
        of_curves("settled", lambda losses: max(losses) <= 1.1 * min(losses)),
    )
    yield Claim(
        "LeakyReLU makes training more stable",
        "Its validation loss changes less from one epoch to the next, at three depths or more.",
        page,
        [judged("NCI1", [cells[one, depth] for one in VARIANTS for depth in DEPTHS], is_calmer)],
    )
    yield Claim(
        "Deeper networks diverge later",
        f"{DIVERGENCE} That epoch is {_RISES}.",
        page,
        of_curves("diverges", _rises),
    )
    yield Claim(
        "The convolutions' weights stay constant in depth",
        "Their number is the same at every k.",
        page,
        grows_by(1, ("drgnn", lambda *at: weights_at(*at).convolutions_shared)),
    )
    yield Claim(
        "Depth brings no substantial increase in the model's weights",
        "At k = 15 the whole model has at most half as many again as at k = 3.",
        page,
        grows_by(
            1.5,
            ("drgnn", lambda *at: weights_at(*at).model_shared),
            ("recurrent", recurrent_weights),
        ),
    )


def _rises(values: Sequence[float]) -> bool:
    return sum(later > earlier for earlier, later in combinations(values, 2)) >= 5


def _by_depth(values: Sequence[float]) -> str:
    shown = (f"{value:,}" if isinstance(value, int) else f"{value:.3f}" for value in values)
    return f"{' / '.join(shown)} at k = {' / '.join(map(str, DEPTHS))}"
