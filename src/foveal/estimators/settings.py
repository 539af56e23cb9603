"""What the user asks of a fit."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from numbers import Integral, Real
from typing import Any

from foveal.errors import InputError
from foveal.graph.devices import find_device
from foveal.training.conformal import check_level

NAMED_OPTIONS = (
    "epochs", "patience", "width", "depth", "field_size", "batch_size", "activation", "effort",
)  # fmt: skip
"""The options that have a flag and a keyword of their own."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: str = "auto"
    task: str | None = None
    seed: int = 0
    positive: Any = None
    class_weight: Any = None
    weight: str | None = None
    refit: bool = False
    cv: int | None = None
    coverage: float | None = None
    threshold: float | None = None
    min_precision: float | None = None
    min_recall: float | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """The options that the user set; the method's defaults supply the rest."""
    device: str = "cpu"

    def __post_init__(self) -> None:
        find_device(self.device)
        if not (isinstance(self.seed, Integral) and 0 <= self.seed < 2**63):
            raise InputError(f"the seed must be a whole number, 0 or more, not {self.seed!r}")
        if isinstance(self.class_weight, Mapping):
            # Classes are matched by their text, which is also how JSON must hold them.
            named = {str(name): weight for name, weight in self.class_weight.items()}
            object.__setattr__(self, "class_weight", named)
        if self.cv is not None and not (isinstance(self.cv, Integral) and self.cv >= 2):
            raise InputError(f"--cv must be a whole number, 2 or more, not {self.cv!r}")
        if self.coverage is not None:
            check_level(self.coverage)
        for flag, value in self.cuts.items():
            if not (isinstance(value, Real) and 0 <= float(value) <= 1):
                raise InputError(f"{flag} must be a number from 0 to 1, not {value!r}")
        if len(self.cuts) > 1:
            raise InputError(f"{' and '.join(self.cuts)} each set the threshold; give one of them")

    def lasting(self) -> dict[str, Any]:
        """Those that a model, a checkpoint or a journal holds: all but where the work is done."""
        return {name: value for name, value in asdict(self).items() if name != "device"}

    @property
    def cuts(self) -> dict[str, float]:
        """What was asked of a binary model's threshold, by flag."""
        asked = {
            "--threshold": self.threshold,
            "--min-precision": self.min_precision,
            "--min-recall": self.min_recall,
        }
        return {flag: value for flag, value in asked.items() if value is not None}
