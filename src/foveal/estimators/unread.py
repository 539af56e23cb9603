"""Telling the user of molecules that could not be read."""

import warnings

from foveal.graph.data import Data, readable
from foveal.graph.graph_set import GraphSet


def warn_of_unread(data: Data, outcome: str) -> None:
    unread = ~readable(data)
    if isinstance(data, GraphSet) and data.molecules is not None and unread.any():
        first = int(unread.argmax())
        warnings.warn(
            f"{data.origin.name}: molecules that cannot be read {outcome} ({unread.sum():,} of "
            f"{len(data):,}); the first is {data.ids[first]!r}: {data.molecules['error'][first]}",
            stacklevel=4,
        )
