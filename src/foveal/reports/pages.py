"""The pages: explanations with a search box, and a fit's report."""

from collections.abc import Iterable, Sized
from html import escape
from itertools import islice

from foveal.errors import InputError
from foveal.reports.explanation import Explanation

MOST_ITEMS = 5000
"""The most explanations on one page."""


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
    body = "".join(f"<p>{escape(repr(item))}</p>" for item in items)
    return f"<!doctype html><meta charset=utf-8><title>{escape(title)}</title>{body}"
