"""Weights whose name in a model folder differs from their attribute's."""

from typing import Any

from torch import nn


def store_as(module: nn.Module, attribute: str, stored: str) -> None:
    """Save and load the child `attribute` under the name `stored`."""

    def rename(state: dict[str, Any], old: str, new: str) -> None:
        for key in [key for key in state if key.startswith(old)]:
            state[new + key.removeprefix(old)] = state.pop(key)

    def saving(_module: nn.Module, state: dict[str, Any], prefix: str, *_rest: Any) -> None:
        rename(state, f"{prefix}{attribute}.", f"{prefix}{stored}.")

    def loading(_module: nn.Module, state: dict[str, Any], prefix: str, *_rest: Any) -> None:
        rename(state, f"{prefix}{stored}.", f"{prefix}{attribute}.")

    module.register_state_dict_post_hook(saving)
    module.register_load_state_dict_pre_hook(loading)
