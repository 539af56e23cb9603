"""GML, through NetworkX's parser."""

import re
from pathlib import Path

from foveal.graph.graph import Graph
from foveal.readers.formats.networkx import from_networkx
from foveal.readers.opening import parsing, read_utf8
from foveal.readers.options import Options

_OPENING = re.compile(r'^(?:"[^"]*"|#.*\n|[^"#])*?\bgraph\s*\[')
_DRAWING = ("graphics", "LabelGraphics")


def read_gml(path: Path, options: Options) -> Graph:
    import networkx as nx

    text = read_utf8(path).decode()
    # Unless a file calls itself a multigraph, the parser refuses a repeated edge.
    text = _OPENING.sub(r"\g<0> multigraph 1 ", text, count=1)
    with parsing(path, "GML"):
        graph = nx.parse_gml(text, label=None)
    for *_, values in (*graph.nodes(data=True), *graph.edges(data=True)):
        for key in _DRAWING:
            values.pop(key, None)

    # NetworkX numbers the nodes and keeps their real names as labels.
    labels = {node: str(label) for node, label in graph.nodes(data="label") if label is not None}
    numbered = list(graph) == list(range(len(graph)))
    named = options.id is not None and "id" not in options.optional
    spoken_for = named or "label" in options.target
    if numbered and not spoken_for and len(set(labels.values())) == len(graph):
        graph = nx.relabel_nodes(graph, labels)
        for _, values in graph.nodes(data=True):
            del values["label"]
    return from_networkx(graph, str(path), options)
