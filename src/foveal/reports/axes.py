"""Scales with round ticks, and lines short enough to keep a page small."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from markupsafe import Markup

from foveal.graph.arrays import Floats


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    start: float
    stop: float
    """With `start`, where `low` and `high` are drawn."""
    marks: int = 5
    """At most about so many ticks."""
    form: str = "plain"
    """`plain`, `whole` or `percent`."""

    @classmethod
    def around(cls, values: Any, start: float, stop: float, marks: int = 5) -> Self:
        finite = np.asarray(values, float)
        finite = finite[np.isfinite(finite)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        is_flat = high - low <= 1e-9 * abs(high)
        margin = 0.1 * (abs(high) or 1) if is_flat else 0.05 * (high - low)
        return cls(low - margin, high + margin, start, stop, marks)

    def at(self, values: Any) -> Any:
        share = (np.clip(values, self.low, self.high) - self.low) / (self.high - self.low)
        return self.start + share * (self.stop - self.start)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        least = max((self.high - self.low) / self.marks, 1 if self.form == "whole" else 1e-300)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * one for one in (1, 2, 5, 10) if power * one >= least * 0.8)
        numbers = range(math.ceil(self.low / step), math.floor(self.high / step + 1e-9) + 1)
        return [(float(self.at(n * step)), self._label(n * step, step)) for n in numbers]

    def _label(self, value: float, step: float) -> str:
        if self.form == "percent":
            return f"{value:.0%}"
        size = max(abs(self.low), abs(self.high))
        if value and not 1e-3 <= size < 1e12:
            return f"{value:.3g}".replace("-", "−")
        units = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
        unit, suffix = next((one for one in units if size >= 10 * one[0] and value), (1, ""))
        places = max(0, -math.floor(math.log10(step / unit) + 1e-9))
        return f"{value / unit:.{places}f}{suffix}".replace("-", "−")


def line(x: Floats, y: Floats) -> Markup:
    return Markup("M" + " ".join(_points(x, y))) if len(x) else Markup()


def spots(x: Floats, y: Floats) -> list[Markup]:
    """Paths of dots, for a round pen. There are several, as a path does not darken itself."""
    points = [f"M{point}h0" for point in _points(x, y)]
    return [Markup("".join(points[start::12])) for start in range(min(12, len(points)))]


def thinned(count: int, most: int) -> np.ndarray:
    """At most so many evenly spread places, the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _points(x: Floats, y: Floats) -> list[str]:
    pairs = zip(x.tolist(), y.tolist(), strict=True)
    return [f"{a:.1f} {b:.1f}" for a, b in pairs if math.isfinite(a + b)]
