"""The error that wrong input raises, and the wording that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


class InputError(ValueError):
    """Wrong input. The message is one line: the file, the row or column, and the fix."""


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(values: Iterable[object], most: int = 5) -> str:
    """The first few values, quoted and cut short, for a message."""
    shown = [repr(str(value)[:60]) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def unknown(what: str, name: str, known: Iterable[str], where: str = "") -> InputError:
    """The error for a name that is not among `known`, with the nearest one as the fix."""
    names = list(known)
    nearest = get_close_matches(name, names, n=1)
    if nearest:
        fix = f"did you mean {nearest[0]!r}?"
    else:
        fix = f"choose from {listed(names, 20)}" if names else "there is none"
    return InputError(f"{where + ': ' if where else ''}no {what} {name!r}; {fix}")


def missing_extra(extra: str, purpose: str) -> InputError:
    return InputError(
        f"{purpose} needs Foveal's {extra!r} extra; in its clone, run: pip install '.[{extra}]'"
    )


def printable(text: str) -> str:
    """One line, in which a user's control characters are shown and not obeyed."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
