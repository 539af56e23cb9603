"""GraphML. NetworkX's reader is not used: it merges repeated ids and invents unlisted nodes."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from foveal.errors import InputError
from foveal.graph.graph import Graph
from foveal.readers.formats.records import ID, SOURCE, TARGET, Records
from foveal.readers.formats.xml import read_xml, trimmed
from foveal.readers.options import Options


def read_graphml(path: Path, options: Options) -> Graph:
    root, graph = read_xml(path, "graphml")
    if graph.find(".//hyperedge") is not None:
        raise InputError(f"{path}: has hyperedges; make each a node joined to its members")
    records = Records(str(path))
    names: dict[str, dict[str | None, str]] = {"node": {}, "edge": {}}
    defaults: dict[str, dict[str, Any]] = {"node": {}, "edge": {}}
    for key in root.findall("key"):
        name = trimmed(key.get("attr.name")) or key.get("id", "")
        for kind in names:
            if key.get("for", "all") in (kind, "all"):
                names[kind][key.get("id")] = name
                declared, earlier = key.get("attr.type", "string"), records.types[kind].get(name)
                # NetworkX declares a name once for each type that its values have.
                if earlier not in (None, declared):
                    numeric = {earlier, declared} <= {"int", "long", "float", "double"}
                    declared = "double" if numeric else "string"
                records.types[kind][name] = declared
                if (default := trimmed(key.findtext("default"))) is not None:
                    defaults[kind][name] = default

    def attributes(element: Element) -> dict[str, Any]:
        values = dict(defaults[element.tag])
        for data in element.findall("data"):
            # Child elements are a drawing's shapes, as yEd writes them.
            if not len(data):
                key = data.get("key", "")
                values[names[element.tag].get(key, key)] = trimmed(data.text)
        return values

    usually = "true" if graph.get("edgedefault") == "directed" else "false"
    for node in graph.iter("node"):
        records.nodes.append(attributes(node) | {ID: trimmed(node.get("id"))})
    for edge in graph.iter("edge"):
        ends = {SOURCE: trimmed(edge.get("source")), TARGET: trimmed(edge.get("target"))}
        records.edges.append(attributes(edge) | ends)
        records.one_way.append(edge.get("directed", usually) in ("true", "1"))
    return records.graph(options)
