"""Which runs each table and figure needs. Equal runs are one run, whoever asks for them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from foveal.studies.reproduce.runs import COUNT, Run
from foveal.studies.reproduce.sets import GRAPH_SETS, NODE_SETS, STAND_IN, TITLES, source_of

Key: TypeAlias = tuple[Any, ...]
Wanted: TypeAlias = dict[Key, list[Run]]
"""The runs of each cell of a table, or of each point of a figure."""

BASELINES = ("gcn", "sage", "gat", "gin", "mixhop")
NODE_METHODS = (*BASELINES, "random-field", "grarf", "field")
NOISE_METHODS = ("mlp", "gcn", "gat", "grarf", "field")
NOISES, AMOUNTS = ("noise", "stretch"), (0.0, 0.5, 1.0, 2.0)
VARIANTS, RIVALS = ("linear", "leaky_relu"), ("dgcnn", "gin")
DEPTHS = (3, 6, 10, 15)
FOLDS = 10

_SMALL_SEEDS = {"cora": 10, "citeseer": 10, "pubmed": 3, "github": 3, "ppi": 1}
_QUICK = {"epochs": 2, "width": 8, "constructor_steps": 1, "field_size": 3}


class Setting(NamedTuple):
    width: int
    depths: tuple[int, int]
    """Of the two `VARIANTS`."""
    rate: float
    decay: float
    batch_size: int
    epochs: int


DRGNN_SETTINGS = {
    "mutag": Setting(80, (15, 15), 5e-4, 5e-4, 16, 200),
    "ptc_mr": Setting(50, (3, 3), 1e-3, 5e-4, 16, 100),
    "nci1": Setting(150, (6, 10), 1e-3, 5e-4, 32, 200),
    "proteins": Setting(100, (15, 10), 1e-3, 5e-4, 32, 200),
    "dd": Setting(100, (3, 3), 5e-4, 5e-3, 32, 100),
}


@dataclass(frozen=True)
class Protocols:
    budget: str
    """`full`, `small` or `quick`."""

    def grarf_table_1(self) -> Wanted:
        return {(data, COUNT): self._count(data) for data in NODE_SETS}

    def grarf_table_2(self) -> Wanted:
        return {
            (data, method): self._on_nodes(data, method, self._repeats(10, _SMALL_SEEDS[data]))
            for data in NODE_SETS
            for method in NODE_METHODS
        }

    def grarf_figure_3(self) -> Wanted:
        return {
            (noise, amount, method): self._on_cora(method, noise, amount)
            for noise in NOISES
            for amount in AMOUNTS
            for method in NOISE_METHODS
        }

    def grarf_figure_4(self) -> Wanted:
        wanted = [(0.0, "gat"), (1.0, "gat"), (1.0, "grarf"), (1.0, "field")]
        return {("noise", r, method): self._on_cora(method, "noise", r) for r, method in wanted}

    def drgnn_table_1(self) -> Wanted:
        wanted: Wanted = {}
        for data in GRAPH_SETS:
            for variant, depth in zip(VARIANTS, DRGNN_SETTINGS[data].depths, strict=True):
                options = _drgnn(data, variant, depth, patience=30)
                wanted[data, variant] = self._runs(data, "drgnn", self._repeats(FOLDS), options)
            for rival in RIVALS:
                wanted[data, rival] = self._runs(data, rival, self._repeats(FOLDS, 3), {})
        return wanted

    def drgnn_figure_1(self) -> Wanted:
        curves: Wanted = {
            (variant, depth): self._runs("nci1", "drgnn", 1, _drgnn("nci1", variant, depth, 0))
            for variant in VARIANTS
            for depth in DEPTHS
        }
        return curves | {("nci1", COUNT): self._count("nci1")}

    @cached_property
    def _sources(self) -> dict[str, str]:
        return {data: STAND_IN if self.budget == "quick" else source_of(data) for data in TITLES}

    def _repeats(self, full: int, small: int | None = None) -> int:
        return {"full": full, "small": small or full, "quick": 1}[self.budget]

    def _count(self, data: str) -> list[Run]:
        return [Run(data, self._sources[data], COUNT)]

    def _on_cora(self, method: str, noise: str, amount: float) -> list[Run]:
        # Without noise the run is that of Table 2, and the features alone never meet any.
        added = (noise, amount) if amount and method != "mlp" else ()
        return self._on_nodes("cora", method, self._repeats(5, 3), *added)

    def _on_nodes(self, data: str, method: str, repeats: int, *noise: Any) -> list[Run]:
        options: dict[str, Any] = {} if method == "field" else {"width": 128}
        if method in (*BASELINES, "mlp"):
            options["depth"] = 2
        if data in ("cora", "citeseer") and method in BASELINES:
            options["rate"] = 0.003  # No worse than the default on Cora's validation nodes.
        if data == "ppi" and method in BASELINES:
            options["epochs"] = 100  # An epoch has a step for each of the 20 training graphs.
        if data == "ppi" and method != "field":
            options |= {"dropout": 0.0, "rate": 0.01}  # Chosen on the validation graphs.
        if data == "ppi" and method == "field":
            options["evidence"] = False  # No test graph has a known label.
        return self._runs(data, method, repeats, options, *noise)

    def _runs(
        self, data: str, method: str, repeats: int, options: dict[str, Any], *noise: Any
    ) -> list[Run]:
        changes = tuple(sorted((options | _QUICK if self.budget == "quick" else options).items()))
        return [Run(data, self._sources[data], method, n, changes, *noise) for n in range(repeats)]


def _drgnn(data: str, variant: str, depth: int, patience: int) -> dict[str, Any]:
    options = DRGNN_SETTINGS[data]._asdict()
    del options["depths"]
    return options | {"activation": variant, "depth": depth, "dropout": 0.5, "patience": patience}
