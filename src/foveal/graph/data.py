"""What holds for data of every level."""

from typing import TypeAlias, TypeGuard

import numpy as np

from foveal.graph.arrays import Bools
from foveal.graph.graph import Graph
from foveal.graph.graph_set import GraphSet
from foveal.graph.pair_set import PairSet

Data: TypeAlias = Graph | GraphSet | PairSet


def graph_of(data: Data) -> Graph:
    """The graph that holds all of the data's nodes and edges."""
    if isinstance(data, GraphSet):
        return data.union
    return data.graph if isinstance(data, PairSet) else data


def item_count(data: Data) -> int:
    """The items that get predictions. They come first; any others are context."""
    return len(data) if data.origin.items is None else data.origin.items


def smiles_of(data: Data) -> list[str] | None:
    """Each molecule's SMILES, empty where it could not be read; None for other data."""
    if isinstance(data, GraphSet) and data.molecules is not None:
        return data.molecules["smiles"].to_list()
    return None


def is_molecular(data: Data) -> TypeGuard[GraphSet]:
    return isinstance(data, GraphSet) and data.molecules is not None


def readable(data: Data) -> Bools:
    """Which items were read: all but the molecules that have an error."""
    if isinstance(data, GraphSet) and data.molecules is not None:
        return data.molecules["error"].is_null().to_numpy()
    return np.ones(len(data), bool)
