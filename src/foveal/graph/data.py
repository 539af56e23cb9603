"""What holds for data of every level."""

from typing import TypeAlias

from foveal.graph.graph import Graph
from foveal.graph.graph_set import GraphSet
from foveal.graph.pair_set import PairSet

Data: TypeAlias = Graph | GraphSet | PairSet


def graph_of(data: Data) -> Graph:
    """The graph that holds all of the data's nodes and edges."""
    if isinstance(data, GraphSet):
        return data.union
    return data.graph if isinstance(data, PairSet) else data
