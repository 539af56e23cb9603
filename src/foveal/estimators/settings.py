"""What the user asks of a fit."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import torch

from foveal.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: str = "auto"
    task: str | None = None
    seed: int = 0
    positive: Any = None
    class_weight: Any = None
    weight: str | None = None
    refit: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)
    """The options that the user set; the method's defaults supply the rest."""

    def __post_init__(self) -> None:
        if not (isinstance(self.seed, Integral) and 0 <= self.seed < 2**63):
            raise InputError(f"the seed must be a whole number, 0 or more, not {self.seed!r}")
        if isinstance(self.class_weight, Mapping):
            # Classes are matched by their text, which is also how JSON must hold them.
            named = {str(name): weight for name, weight in self.class_weight.items()}
            object.__setattr__(self, "class_weight", named)


@contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    if threads is not None and not (isinstance(threads, Integral) and 1 <= threads <= 1024):
        raise InputError(f"threads must be a whole number from 1 to 1024, not {threads!r}")
    torch.set_num_threads(threads or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)
