"""What `tune` searches: a range about each of a method's defaults."""

from typing import TYPE_CHECKING, Any

from foveal.estimators.settings import Settings, seeded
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


def methods_for(method: str, level: str) -> list[str]:
    """`auto` stands for Foveal's own models, among which the search then chooses."""
    own: list[str] = [name for name in ("field", "recurrent") if name in METHODS[level]]
    return own if method == "auto" and own else [method]


def defaults_of(method: str, level: str, problem: Problem, settings: Settings) -> dict[str, Any]:
    """The searched options, as a plain fit would have them. Those that the user set stay out."""
    entry = find_method(method, level)
    with seeded(settings.seed):
        options = entry.defaults.updated(settings.options)
        options = entry.build(problem.inputs.shape, problem.task, options).options
    names = _SEARCHED.get(method, (*_NETWORK, "depth"))
    if level == "graph":
        names = tuple(name for name in names if name != "input_dropout")
    return {name: getattr(options, name) for name in names if name not in settings.options}


def suggest(trial: "Trial", method: str, defaults: dict[str, Any]) -> dict[str, Any]:
    """The options that differ from the defaults, since a method may adapt one that is not set."""
    changes = {name: _drawn(trial, f"{method}.{name}", usual) for name, usual in defaults.items()}
    return {name: value for name, value in changes.items() if value != defaults[name]}


def _drawn(trial: "Trial", key: str, usual: Any) -> Any:
    if isinstance(usual, int):
        step = 8 if key.endswith("width") and usual % 16 == 0 else 1
        return trial.suggest_int(key, max(1, usual // 2), 2 * usual, step=step)
    if key.endswith("dropout"):
        value = trial.suggest_float(key, 0, max(0.8 if usual > 0.2 else 0.5, usual))
    elif not usual:
        value = trial.suggest_float(key, 0, 0.1)
    else:
        reach = 5 if key.endswith("rate") else 20
        value = trial.suggest_float(key, usual / reach, usual * reach, log=True)
    # Short enough to be copied into a config file.
    return usual if value == usual else float(f"{value:.3g}")
