"""What one prediction rests on. Drawing is imported on first use, so this file stays light."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Contribution:
    """One node's signed share of a score."""

    id: str
    hop: int | None
    """Steps from the centre along `via`. None in a whole graph, which has no centre."""
    via: str | None
    """The adjacent node through which this one joined; None for a centre."""
    contribution: float
    label: str | None = None
    """The node's label, where the model knew it."""
    relay: bool = False
    """True for a node that was not read, and only joins others to the centre."""


@dataclass(frozen=True, repr=False)
class Explanation:
    """`base`, the contributions in `field` and the parts in `other` add up to `score`."""

    id: str
    prediction: Any
    target: str
    score: float
    """The predicted class's uncalibrated logit, or the predicted value."""
    base: float
    field: tuple[Contribution, ...]
    other: dict[str, float]
    """The parts of the score that belong to no node, by name."""
    approximate: bool = False
    """Whether the contributions are estimated, and add up only within a tolerance."""
    columns: dict[str, float] = dataclasses.field(default_factory=dict)
    """The input columns that weighed most."""
    edges: tuple[tuple[str, str], ...] = ()
    """For a whole graph: its edges, as pairs of ids in `field`."""
    smiles: str | None = None
    """For a molecule. The ids in `field` are atom numbers of `Chem.MolFromSmiles(smiles)`."""
    probability: float | None = None
    """Of the predicted class; None for a value."""
    error: str | None = None
    """Why the item has no prediction."""

    def to_json(self) -> dict[str, Any]:
        """A line of `foveal explain`'s `.jsonl`, as plain values."""
        field = [
            {"id": c.id, "hop": _plain(c.hop), "via": c.via, "contribution": _plain(c.contribution)}
            for c in self.field
        ]
        record = {
            "id": self.id,
            "prediction": _plain(self.prediction),
            "target": self.target,
            "score": _plain(self.score),
            "base": _plain(self.base),
            "field": field,
            "other": {name: _plain(part) for name, part in self.other.items()},
            "approximate": bool(self.approximate),
            "columns": {name: _plain(weight) for name, weight in self.columns.items()},
        }
        return record if self.error is None else record | {"error": self.error}

    def __repr__(self) -> str:
        if self.error is not None:
            return f"<Explanation of {self.id!r}: {self.error!r}>"
        ranked = sorted((c for c in self.field if not c.relay), key=lambda c: -abs(c.contribution))
        parts = [f"base {self.base:.3g}"]
        parts += [f"{c.id!r} {c.contribution:+.3g}" for c in ranked[:3]]
        if rest := ranked[3:]:
            parts.append(f"{len(rest)} more {sum(c.contribution for c in rest):+.3g}")
        parts += [f"{name} {part:+.3g}" for name, part in self.other.items()]
        answer = _plain(self.prediction)
        shown = f"{answer:.4g}" if isinstance(answer, float) else repr(answer)
        chance = "" if self.probability is None else f" ({self.probability:.0%})"
        return (
            f"<Explanation of {self.id!r}: {self.target!r} is {shown}{chance}; "
            f"score {self.score:.3g} {'≈' if self.approximate else '='} {', '.join(parts)}>"
        )

    def _repr_html_(self) -> str:
        from foveal.reports.pictures import as_html

        return str(as_html(self))

    def _repr_svg_(self) -> str:
        from foveal.reports.pictures import as_svg

        return str(as_svg(self))


def _plain(value: Any) -> Any:
    """JSON has neither NumPy's numbers nor NaN."""
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
