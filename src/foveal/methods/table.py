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
_LAYERS: dict[str, Any] = {
    "width": 64,
    "rate": 0.01,
    "decay": 0.1,
    "input_dropout": 0.5,
    "epochs": 300,
}
_LINK = _method(
    "link:LinkModel", width=32, rate=3e-3, decay=0.1, input_dropout=0.5, epochs=100, patience=8
)
_DRGNN = _method("drgnn:DRGNNModel", width=100, depth=6, batch_size=32)

METHODS = {
    "node": {
        "auto": _method("auto:AutoModel"),
        "recurrent": _method(
            "recurrent:RecurrentModel",
            width=64,
            depth=4,
            dropout=0.3,
            rate=0.01,
            decay=0.05,
            patience=50,
            epochs=300,
        ),
        "field": _method(
            "field:FieldModel",
            depth=3,
            width=64,
            rate=5e-3,
            decay=0.1,
            input_dropout=0.3,
            epochs=100,
            patience=8,
        ),
        "grarf": _method("grarf:GRARFModel", **_GRARF),
        "random-field": _method("grarf:RandomFieldModel", **_GRARF),
        "gcn": _method("baselines:GCN", **_LAYERS),
        "sage": _method("baselines:SAGE", **_LAYERS),
        "gat": _method("baselines:GAT", **_LAYERS),
        "gin": _method("baselines:GIN", **_LAYERS),
        "mixhop": _method("baselines:MixHop", **_LAYERS),
        "label-spreading": _method("label_spreading:LabelSpreading", depth=20),
        "trees": _method(
            "trees:TreesModel", width=500, rate=0.08, epochs=500, patience=20, batch_size=4096
        ),
        "pagerank-field": _method(
            "pagerank_field:PageRankField",
            width=64,
            rate=5e-3,
            decay=0.1,
            input_dropout=0.5,
            patience=15,
        ),
        "mlp": _method("mlp:MLPModel", rate=3e-3, decay=0.1, input_dropout=0.2, patience=20),
    },
    "link": {"auto": _LINK, "field": _LINK},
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
