"""The page of explanations, with a search box."""

from collections.abc import Iterable, Sized
from itertools import islice

from foveal.errors import InputError
from foveal.reports.explanation import Explanation
from foveal.reports.pictures import card_of
from foveal.reports.rendering import page

MOST_ITEMS = 5000
"""The most explanations on one page."""
_SHOWN_AT_ONCE = 20


def check_page_size(count: int) -> None:
    """Call it before explaining anything, so that the refusal comes at once."""
    if count > MOST_ITEMS:
        raise InputError(
            f"an HTML page holds at most {MOST_ITEMS:,} explanations; "
            "choose items with --item, or write them all to a .jsonl file"
        )


def explanations_page(explanations: Iterable[Explanation], title: str) -> str:
    if isinstance(explanations, Sized):
        check_page_size(len(explanations))
    items = list(islice(explanations, MOST_ITEMS + 1))
    check_page_size(len(items))
    cards = [card_of(item) for item in items]
    return page(
        "explanations.html", script="search.js", title=title, cards=cards, step=_SHOWN_AT_ONCE
    )
