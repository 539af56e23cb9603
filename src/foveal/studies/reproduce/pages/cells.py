"""The kept runs of one cell of a table, or of one point of a figure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import stats

from foveal.estimators.scores import spread
from foveal.studies.reproduce.protocols import Key
from foveal.studies.reproduce.runs import Run


@dataclass(frozen=True)
class Cell:
    runs: Sequence[Run]
    records: dict[int, dict[str, Any]]
    """Those that are kept, by seed or fold."""

    def __bool__(self) -> bool:
        return bool(self.records)

    def __str__(self) -> str:
        if not self:
            return f"not run (0 of {len(self.runs)})"
        plus_or_minus = f" ± {self.spread:.2f}" if len(self.records) > 1 else ""
        return f"{self.mean:.2f}{plus_or_minus} ({self.count})"

    @property
    def missing(self) -> list[int]:
        return [run.repeat for run in self.runs if run.repeat not in self.records]

    @property
    def count(self) -> str:
        return f"{len(self.records)} of {len(self.runs)}" if self.missing else str(len(self.runs))

    @property
    def cut_short(self) -> int:
        """How many runs had their best epoch in the last tenth of those allowed."""
        late = 0.9 * self.runs[0].options.epochs
        return sum(one["result"].get("best_epoch", 0) > late for one in self.records.values())

    def values(self, name: str) -> list[Any]:
        return [record["result"][name] for record in self.records.values()]

    @property
    def mean(self) -> float:
        return float(np.mean(self.values("test"))) if self else math.nan

    @property
    def spread(self) -> float:
        return spread(self.values("test")) if len(self.records) > 1 else math.nan

    def leads(self, other: "Cell") -> list[float]:
        """By how much this one's test score is higher, on each seed or fold that both have."""
        return [
            record["result"]["test"] - other.records[repeat]["result"]["test"]
            for repeat, record in self.records.items()
            if repeat in other.records
        ]

    def as_row(self) -> dict[str, Any]:
        counts = {"runs": len(self.records), "runs_wanted": len(self.runs)}
        return {"mean": self.mean, "standard_deviation": self.spread, **counts}


Cells: TypeAlias = dict[Key, Cell]


def half_interval(values: Sequence[float]) -> float:
    """Half the width of the mean's 95% interval, by Student's t."""
    if len(values) < 2:
        return math.nan
    return float(stats.t.ppf(0.975, len(values) - 1)) * spread(values) / math.sqrt(len(values))
