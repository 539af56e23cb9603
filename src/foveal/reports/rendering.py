"""Templates. Every value that reaches one is escaped, made printable and bounded in length."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from foveal.errors import counted
from foveal.reports import text

# Blue and vermilion (Okabe and Ito) stay apart under every common form of colour blindness.
COLOURS = {
    "blue": "#0072b2", "orange": "#d55e00", "ink": "#1c2430", "muted": "#5c6675",
    "line": "#b4bcc8", "faint": "#e4e8ee",
}  # fmt: skip
FONT = "system-ui,-apple-system,'Segoe UI',Roboto,Arial,sans-serif"
_LONGEST = 1000


def macros(template: str) -> Any:
    return _environment().get_template(template).module


def page(template: str, *, script: str | None = None, **values: Any) -> str:
    """A whole page. Its policy lets the browser run its own style and script, and load nothing."""
    style, code = _asset("style.css"), script and _asset(script)
    policy = f"default-src 'none'; base-uri 'none'; form-action 'none'; style-src {_digest(style)}"
    policy += f"; script-src {_digest(code)}" if code else ""
    return (
        _environment()
        .get_template(template)
        .render(values, style=style, script=code, policy=Markup(policy))
    )


def _shown(value: Any) -> Any:
    if isinstance(value, Markup | int):
        return value
    if isinstance(value, float):  # Left unformatted, it is a coordinate.
        return f"{value:.1f}".removesuffix(".0")
    return text.cut(value, _LONGEST)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("foveal.reports"),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters = (counted, text.cut, text.fitted, text.number, text.percent, text.signed)
    environment.filters.update({one.__name__: one for one in filters})
    environment.globals.update(COLOURS, font=Markup(FONT))
    return environment


@cache
def _asset(name: str) -> Markup:
    return Markup((files("foveal.reports") / "templates" / name).read_text(encoding="utf-8"))


def _digest(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"
