"""What `tune` searches: a range about each of a method's defaults."""

from typing import TYPE_CHECKING, Any, TypeAlias

from foveal.estimators.settings import Settings
from foveal.estimators.torch_state import seeded
from foveal.methods.graphs.structure import usual_depth
from foveal.methods.table import METHODS, find_method
from foveal.training.problem import Problem

if TYPE_CHECKING:
    from optuna import Trial

_NETWORK = ("rate", "decay", "dropout", "input_dropout", "width")
_FIELD = (*_NETWORK, "field_size")
_SEARCHED = {
    "field": _FIELD,
    "grarf": _FIELD,
    "random-field": _FIELD,
    "pagerank-field": _FIELD,
    "label-spreading": ("depth",),
    "trees": ("rate",),
    "wl-oa": ("depth",),
    "kernel": ("width",),
}
Space: TypeAlias = dict[str, dict[str, Any]]
"""For each method, the searched options as a plain fit would have them."""


def space_of(level: str, problem: Problem, settings: Settings) -> Space:
    """`auto` stands for Foveal's own models. The options that the user set stay out."""
    own = [name for name in ("field", "recurrent") if name in METHODS[level]]
    space = {}
    for method in own if settings.method == "auto" else [settings.method]:
        defaults = _defaults(method, level, problem, settings)
        space[method] = {
            name: one for name, one in defaults.items() if name not in settings.options
        }
    return space


def first_trials(space: Space) -> tuple[list[dict[str, Any]], bool]:
    """The trials that are listed and not drawn, and whether they leave nothing to draw."""
    trials = [
        {"method": method, **{f"{method}.{name}": one for name, one in defaults.items()}}
        for method, defaults in space.items()
    ]
    if any(set(defaults) - {"depth"} for defaults in space.values()):
        return trials, False
    for method, defaults in space.items():
        if usual := defaults.get("depth"):
            least, most = _half_to_twice(usual)
            nearest = sorted(range(least, most + 1), key=lambda depth: abs(depth - usual))
            trials += [{"method": method, f"{method}.depth": depth} for depth in nearest[1:]]
    return trials, True


def _defaults(method: str, level: str, problem: Problem, settings: Settings) -> dict[str, Any]:
    entry = find_method(method, level)
    with seeded(settings.seed):
        options = entry.defaults.updated(settings.options)
        options = entry.build(problem.inputs.shape, problem.task, options).options
    names = _SEARCHED.get(method, (*_NETWORK, "depth"))
    defaults = {name: getattr(options, name) for name in names}
    if level != "graph":
        return defaults
    if method == "recurrent":
        return defaults | {"depth": usual_depth(problem)}
    if method == "kernel" and len(problem.train) <= options.width:
        return {}  # Every training graph is a landmark already.
    unread = {"mlp": "depth", "drgnn": "input_dropout"}.get(method)
    return {name: one for name, one in defaults.items() if name != unread}


def suggest(trial: "Trial", method: str, defaults: dict[str, Any]) -> dict[str, Any]:
    """The options that differ from the defaults, since a method may adapt one that is not set."""
    changes = {name: _drawn(trial, f"{method}.{name}", usual) for name, usual in defaults.items()}
    return {name: value for name, value in changes.items() if value != defaults[name]}


def _drawn(trial: "Trial", key: str, usual: Any) -> Any:
    if isinstance(usual, int):
        step = 8 if key.endswith("width") and usual % 16 == 0 else 1
        return trial.suggest_int(key, *_half_to_twice(usual), step=step)
    if key.endswith("dropout"):
        value = trial.suggest_float(key, 0, max(0.8 if usual > 0.2 else 0.5, usual))
    elif not usual:
        value = trial.suggest_float(key, 0, 0.1)
    else:
        reach = 5 if key.endswith("rate") else 20
        value = trial.suggest_float(key, usual / reach, usual * reach, log=True)
    # Short enough to be copied into a config file.
    return usual if value == usual else float(f"{value:.3g}")


def _half_to_twice(usual: int) -> tuple[int, int]:
    return max(1, usual // 2), 2 * usual
