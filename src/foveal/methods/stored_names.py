"""Weights whose name in a model folder differs from their attribute's."""

from functools import partial
from typing import Any

from torch import nn


def store_as(module: nn.Module, attribute: str, stored: str) -> None:
    """Save and load the child `attribute` under the name `stored`."""
    module.register_state_dict_post_hook(partial(_rename, attribute, stored))
    module.register_load_state_dict_pre_hook(partial(_rename, stored, attribute))


def _rename(
    old: str, new: str, _module: nn.Module, state: dict[str, Any], prefix: str, *_rest: Any
) -> None:
    for key in [key for key in state if key.startswith(f"{prefix}{old}.")]:
        state[prefix + new + key.removeprefix(prefix + old)] = state.pop(key)
