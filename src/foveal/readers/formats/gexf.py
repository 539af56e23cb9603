"""GEXF, Gephi's format, in any version. NetworkX's reader knows only some of the namespaces."""

import re
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from foveal.errors import InputError
from foveal.graph.graph import Graph
from foveal.readers.formats.records import ID, SOURCE, TARGET, Records
from foveal.readers.formats.xml import read_xml, trimmed
from foveal.readers.options import Options


class _Attribute(NamedTuple):
    title: str
    type: str
    default: str | None

    def value(self, text: str | None) -> Any:
        text = trimmed(text)
        if text is None or not self.type.startswith("list"):
            return text
        # `[a, b]` since version 1.3, and `a|b` before.
        items = (item.strip(" '\"") for item in re.split("[|,;]", text.strip("[]")))
        return [item for item in items if item]


def read_gexf(path: Path, options: Options) -> Graph:
    _, graph = read_xml(path, "gexf")
    records = Records(str(path))
    declared = {kind: _declared(graph, kind) for kind in ("node", "edge")}
    for kind, attributes in declared.items():
        records.types[kind] = {attribute.title: attribute.type for attribute in attributes.values()}
    records.types["edge"].setdefault("weight", "double")
    if graph.get("mode") == "dynamic":
        records.notes.append("times are not read, and an attribute that changes has its last value")

    nodes, edges = list(graph.iter("node")), list(graph.iter("edge"))
    # Writers fill in a node's label with its id, and leave out a weight of 1.
    labelled = any(node.get("label") not in (None, "", node.get("id")) for node in nodes)
    weighted = any("weight" in edge.attrib for edge in edges)
    for node in nodes:
        own = {"label": trimmed(node.get("label"))} if labelled else {}
        values = _values(path, node, declared["node"])
        records.nodes.append(own | values | {ID: trimmed(node.get("id"))})
    for edge in edges:
        own = {key: trimmed(edge.get(key)) for key in ("label", "kind") if edge.get(key)}
        if weighted:
            own["weight"] = trimmed(edge.get("weight", "1"))
        ends = {SOURCE: trimmed(edge.get("source")), TARGET: trimmed(edge.get("target"))}
        records.edges.append(own | _values(path, edge, declared["edge"]) | ends)
        records.one_way.append(edge.get("type", graph.get("defaultedgetype")) == "directed")
    return records.graph(options)


def _declared(graph: Element, kind: str) -> dict[str, _Attribute]:
    return {
        attribute.get("id", ""): _Attribute(
            trimmed(attribute.get("title")) or attribute.get("id", ""),
            attribute.get("type", "string").lower(),
            attribute.findtext("default"),
        )
        for attribute in graph.findall(f"attributes[@class='{kind}']/attribute")
    }


def _values(path: Path, element: Element, declared: dict[str, _Attribute]) -> dict[str, Any]:
    values = {a.title: a.value(a.default) for a in declared.values() if a.default is not None}
    for given in element.findall("attvalues/attvalue"):
        # Version 1.0 says `id` where later ones say `for`.
        key = given.get("for", given.get("id", ""))
        if key in declared:
            values[declared[key].title] = declared[key].value(given.get("value"))
        elif key == "weight":
            values[key] = trimmed(given.get("value"))
        else:
            raise InputError(
                f"{path}: {element.tag} {element.get('id')!r} has a value for the attribute "
                f"{key!r}, which is not declared; add it to <attributes>"
            )
    return values
