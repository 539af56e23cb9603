"""NetworkX graphs."""

from typing import Any

from foveal.graph.graph import Graph
from foveal.readers.formats.records import ID, SOURCE, TARGET, Records
from foveal.readers.options import Options


def from_networkx(graph: Any, name: str, options: Options) -> Graph:
    """A node's id is its `str`, and its attributes are columns."""
    ids = {node: str(node) for node in graph}
    nodes = [{**values, ID: ids[node]} for node, values in graph.nodes(data=True)]
    edges = [{**values, SOURCE: ids[u], TARGET: ids[v]} for u, v, values in graph.edges(data=True)]
    return Records(name, nodes, edges, [graph.is_directed()] * len(edges)).graph(options)
