"""The table of methods. Adding one is adding a line here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any
from warnings import warn

from foveal.errors import InputError, listed, unknown
from foveal.methods.model import Model
from foveal.training.options import Options
from foveal.training.problem import Shape
from foveal.training.tasks import Task

NARROW = 100
"""With fewer features than this, each of them matters and none is dropped out."""


@dataclass(frozen=True)
class Method:
    model: str
    """`module:Class` under `foveal.methods`. Only the method in use is imported."""
    defaults: Options
    narrow: Mapping[str, Any]
    """The defaults that differ on narrow data."""

    def build(self, shape: Shape, task: Task, options: Options) -> Model:
        if shape.features < NARROW:
            options = replace(
                options, **{k: v for k, v in self.narrow.items() if k not in options.given}
            )
        return resolve_name(f"foveal.methods.{self.model}")(shape, task, options)


def _method(model: str, narrow: Mapping[str, Any] | None = None, /, **defaults: Any) -> Method:
    return Method(model, Options(**defaults), {"input_dropout": 0.0, **(narrow or {})})


_Defaults = dict[str, Any]
_GRARF: _Defaults = {"field_size": 8, "epochs": 100, "patience": 20, "input_dropout": 0.5}
_SMALL: _Defaults = {"width": 64, "rate": 5e-3, "decay": 0.1, "input_dropout": 0.3, "epochs": 100}
_LAYERS: _Defaults = _SMALL | {"rate": 0.01, "input_dropout": 0.5, "epochs": 300}
_LIGHT: _Defaults = {"dropout": 0.2}
_RECURRENT: _Defaults = _SMALL | {
    "input_dropout": 0.7,
    "decay": 0.05,
    "epochs": 300,
    "patience": 50,
}
_DEEPER: _Defaults = {
    "depth": 4, "dropout": 0.1, "optimiser": "muon", "rate": 0.02, "schedule": "cosine",
    "epochs": 150, "patience": 75,
}  # fmt: skip
_LINK = _method(
    "link:LinkModel", **_SMALL | {"width": 32, "rate": 3e-3, "input_dropout": 0.5}, patience=8
)
_SHARED: _Defaults = {
    "width": 96, "depth": 6, "dropout": 0.0, "input_dropout": 0.15, "optimiser": "muon",
    "rate": 0.012, "decay": 0.1, "schedule": "cosine", "averaging": 0.99, "epochs": 30,
    "patience": 15, "batch_size": 64,
}  # fmt: skip
_POOLED: _Defaults = {"width": 64, "depth": 3, "batch_size": 32, "dropout": 0.2, "patience": 50}
_TREES: _Defaults = {"rate": 0.08, "epochs": 500, "patience": 20, "batch_size": 4096}

METHODS = {
    "node": {
        "auto": _method("auto:AutoModel"),
        "field": _method("field:FieldModel", _LIGHT, **_SMALL, depth=3, patience=8),
        "recurrent": _method("recurrent:RecurrentModel", _DEEPER, **_RECURRENT),
        "grarf": _method("grarf:GRARFModel", **_GRARF),
        "random-field": _method("grarf:RandomFieldModel", **_GRARF),
        "pagerank-field": _method("pagerank_field:PageRankField", _LIGHT, **_SMALL, patience=15),
        "mlp": _method("mlp:MLPModel", _LIGHT, **_SMALL | {"width": 128}, patience=15),
        "gcn": _method("baselines:GCN", _LIGHT, **_LAYERS),
        "sage": _method("baselines:SAGE", _LIGHT, **_LAYERS),
        "gat": _method("baselines:GAT", _LIGHT, **_LAYERS),
        "gin": _method("baselines:GIN", _LIGHT, **_LAYERS),
        "mixhop": _method("baselines:MixHop", _LIGHT, **_LAYERS),
        "label-spreading": _method("label_spreading:LabelSpreading", depth=20),
        "trees": _method("trees:TreesModel", width=500, **_TREES),
    },
    "link": {"auto": _LINK, "field": _LINK},
    "graph": {
        "auto": _method("graphs.auto:GraphAutoModel"),
        "recurrent": _method("graphs.recurrent:GraphRecurrentModel", _SHARED, **_SHARED),
        "drgnn": _method("graphs.drgnn:DRGNNModel", width=100, depth=6, batch_size=32),
        "mlp": _method("graphs.mlp:BagModel", **_POOLED, rate=3e-3),
        "gin": _method("graphs.baselines:GIN", **_POOLED),
        "dgcnn": _method("graphs.baselines:DGCNN", **_POOLED | {"width": 32, "dropout": 0.5}),
        "ggnn": _method("graphs.baselines:GGNN", **_POOLED),
        "wl-oa": _method("graphs.subtrees:SubtreeModel", depth=6),
        "kernel": _method("graphs.likeness:LikenessModel", width=1500),
        "trees": _method("graphs.trees:GraphTreesModel", width=256, **_TREES),
    },
}


# The options with a flag of their own that only a few methods read.
_READ_BY: dict[str, dict[str, tuple[str, ...]]] = {
    "effort": {"node": ("auto",), "graph": ("auto",)},
    "activation": {"graph": ("drgnn",)},
    "field_size": {
        "node": ("auto", "field", "grarf", "random-field", "pagerank-field"),
        "link": ("auto", "field"),
    },
}


def warn_of_idle_options(name: str, level: str, given: Iterable[str]) -> None:
    for option in given:
        if option in _READ_BY and name not in _READ_BY[option].get(level, ()):
            flag = option.replace("_", "-")
            warn(f"--{flag} has no effect on {name!r} for {level}-level data", stacklevel=2)


def find_method(name: str, level: str) -> Method:
    methods = METHODS[level]
    if name in methods:
        return methods[name]
    if any(name in others for others in METHODS.values()):
        raise InputError(
            f"method {name!r} is not for {level}-level data; choose from {listed(methods, 20)}"
        )
    raise unknown("method", str(name), methods)
