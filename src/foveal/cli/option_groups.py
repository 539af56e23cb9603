"""Options that several commands share, declared once as the fields of a dataclass."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeAlias

Command: TypeAlias = Callable[..., None]


def spreading(*kinds: type) -> Callable[[Command], Command]:
    """Show typer these classes' fields in place of a command's parameters of those types."""
    fields = {kind: inspect.signature(kind).parameters for kind in kinds}

    def decorate(command: Command) -> Command:
        own = inspect.signature(command, eval_str=True).parameters.values()
        groups = {one.name: one.annotation for one in own if one.annotation in kinds}
        parameters = [
            parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for one in own
            for parameter in (fields[one.annotation].values() if one.name in groups else [one])
        ]

        @functools.wraps(command)
        def run(**typed: Any) -> None:
            for name, kind in groups.items():
                typed[name] = kind(**{field: typed.pop(field) for field in fields[kind]})
            command(**typed)

        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
