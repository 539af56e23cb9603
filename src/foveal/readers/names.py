"""The names that exports give to id and endpoint columns."""

import re
from collections.abc import Sequence

NODE_IDS = ("id", "nodeid", "vertexid", "node", "vertex", "elementid")
GRAPH_IDS = ("graph", "graphid")
EDGE_IDS = ("id", "edgeid")
PAIR_IDS = ("id", "pairid")

_DIRECTIONS = (("source", "target"), ("src", "dst"), ("from", "to"), ("source", "destination"))
_LOOSE_DIRECTIONS = (("src", "dest"), ("src", "tgt"), ("src", "trg"), ("sender", "receiver"))
_NOUNS = ("", "id", "node", "nodeid", "vertex", "vertexid", "user", "userid", "account", "name")
# In order of trust: `start` and `end` come last because they are often times.
_ENDPOINTS = (
    *((start + noun, end + noun) for noun in _NOUNS for start, end in _DIRECTIONS),
    *((start + noun, end + noun) for noun in _NOUNS for start, end in _LOOSE_DIRECTIONS),
    *(("start" + noun, "end" + noun) for noun in _NOUNS[1:]),
    *((noun + first, noun + second) for noun in _NOUNS[1:] for first, second in ("12", "ab")),
    ("outv", "inv"),
    ("head", "tail"),
    ("u", "v"),
    ("start", "end"),
)


def bare(name: str) -> str:
    """A name without case or punctuation, so that `~from`, `_id` and `Node ID` are all known."""
    return re.sub(r"[\W_]", "", name).casefold()


def usual_column(columns: Sequence[str], names: Sequence[str]) -> str | None:
    # `~id` is Gremlin's own id, and wins over a property that happens to be called `id`.
    ranked = sorted(columns, key=lambda column: (column.startswith("~"), column))
    known = {bare(column): column for column in ranked}
    return next((known[name] for name in names if name in known), None)


def usual_endpoints(columns: Sequence[str]) -> tuple[str, str] | None:
    # Gremlin and Neo4j mark their own columns with `~` and `_`.
    for candidates in ([column for column in columns if column.startswith(("~", "_"))], columns):
        known = {bare(column): column for column in sorted(candidates)}
        for start, end in _ENDPOINTS:
            if start in known and end in known:
                return known[start], known[end]
    return None
