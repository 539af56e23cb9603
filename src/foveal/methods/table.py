"""The table of methods. Adding one is adding a line here."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from foveal.errors import InputError, listed, unknown
from foveal.methods.model import Model
from foveal.training.options import Options
from foveal.training.problem import Shape
from foveal.training.tasks import Task


@dataclass(frozen=True)
class Method:
    model: str
    """`module:Class` under `foveal.methods`. Only the method in use is imported."""
    defaults: Options

    def build(self, shape: Shape, task: Task, options: Options) -> Model:
        return resolve_name(f"foveal.methods.{self.model}")(shape, task, options)


def _method(model: str, **defaults: Any) -> Method:
    return Method(model, Options(**defaults))


_GRARF: dict[str, Any] = {"field_size": 8, "epochs": 100, "patience": 20, "input_dropout": 0.5}
_DRGNN = _method("drgnn:DRGNNModel", width=100, depth=6, batch_size=32)

METHODS = {
    "node": {
        "auto": _method("grarf:GRARFModel", **_GRARF),
        "grarf": _method("grarf:GRARFModel", **_GRARF),
        "random-field": _method("grarf:RandomFieldModel", **_GRARF),
        "mlp": _method("mlp:MLPModel", rate=3e-3, decay=0.1, input_dropout=0.2, patience=20),
    },
    "graph": {"auto": _DRGNN, "drgnn": _DRGNN},
}


def find_method(name: str, level: str) -> Method:
    methods = METHODS[level]
    if name in methods:
        return methods[name]
    if any(name in others for others in METHODS.values()):
        raise InputError(
            f"method {name!r} is not for {level}-level data; choose from {listed(methods, 20)}"
        )
    raise unknown("method", str(name), methods)
