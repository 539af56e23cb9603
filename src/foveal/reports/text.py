"""Numbers and users' text, made fit to show. Escaping is the templates' job."""

import math
import re
from numbers import Integral
from pathlib import PurePath
from typing import Any
from unicodedata import east_asian_width

from foveal.errors import printable

_NUMBER = re.compile(r"-?[0-9]+([.][0-9]+)?(e[+-][0-9]{1,2})?")
_NARROW, _BROAD = frozenset("iljtfrI.,:;'|!()[]/\\ -"), frozenset("mwMW@%…")


def cut(value: Any, most: int = 80) -> str:
    """Printable, and shortened in the middle, since ids tend to differ at their ends."""
    text = str(value)
    text = printable(text if len(text) <= 2 * most else text[:most] + text[-most:])
    tail = (most - 1) // 3
    return text if len(text) <= most else f"{text[: most - 1 - tail]}…{text[len(text) - tail :]}"


def file_name(source: str) -> str:
    """A page gets passed on, and the folders on its author's machine are nobody's business."""
    return PurePath(source).name or source


def width(text: str) -> float:
    """Roughly, in ems. SVG does not wrap or clip text, so room has to be made for it."""
    return sum(map(_letter_width, text))


def fitted(value: Any, ems: float) -> str:
    """Cut to a width."""
    most = max(2, int(ems / 0.4))
    while width(text := cut(value, most)) > ems and most > 2:
        most = min(most, len(text)) - 1
    return text


def number(value: Any, digits: int = 3) -> str:
    """With `digits` significant figures, and no exponent at everyday sizes."""
    if isinstance(value, Integral):
        return f"{value:,}".replace("-", "−")
    if value is None or not math.isfinite(value):
        return "–"
    if value == 0:
        return "0"
    size = math.floor(math.log10(abs(value)))
    if not -4 <= size < 9:
        return f"{value:.{digits - 1}e}".replace("-", "−")
    return f"{value:,.{max(0, digits - 1 - size)}f}".replace("-", "−")


def signed(value: float, scale: float | None = None) -> str:
    """Numbers that share a `scale` share their last decimal place, so a column of them adds up."""
    scale = abs(value if scale is None else scale)
    if not (math.isfinite(value) and 1e-4 <= scale < 1e9):
        return ("+" if value > 0 else "") + number(float(value))
    places = max(0, 2 - math.floor(math.log10(scale)))
    if not round(value, places):
        return f"{0:.{places}f}"
    return f"{value:+,.{places}f}".replace("-", "−")


def percent(share: float, places: int = 0) -> str:
    """Never rounded to a certainty that it is not."""
    if not math.isfinite(share):
        return "–"
    step = 10.0**-places
    if 0 < share * 100 < step / 2:
        return f"<{step:.{places}f}%"
    if 100 - step / 2 <= share * 100 < 100:
        return f">{100 - step:.{places}f}%"
    return f"{share:.{places}%}"


def label(known: str | None) -> str:
    """A known label. A number is marked, so that it is not taken for part of an id."""
    if known is None or not _NUMBER.fullmatch(known):
        return known or ""
    return "label " + (number(float(known)) if "e" in known else known.replace("-", "−"))


def _letter_width(letter: str) -> float:
    if letter in _NARROW:
        return 0.36
    if letter in _BROAD or (not letter.isascii() and east_asian_width(letter) in "WF"):
        return 1.0
    return 0.7 if letter.isupper() else 0.62
