"""A fit's report, drawn when it is first wanted."""

from collections.abc import Callable
from typing import Any


class Page:
    """A fit that is never saved, such as one of a search, so pays nothing for its report."""

    def __init__(self, source: str | Callable[[], str]) -> None:
        self._source = source

    def text(self) -> str:
        if not isinstance(self._source, str):
            # This also lets go of the data that the page is drawn from.
            self._source = self._source()
        return self._source

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of a model carries its page, and not its data."""
        return Page, (self.text(),)
