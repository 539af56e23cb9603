"""XML with entities off and namespaces dropped, so that every version of a format reads alike."""

import io
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from foveal.errors import InputError
from foveal.readers import limits
from foveal.readers.opening import parsing, read_bytes


def read_xml(path: Path, root_tag: str) -> tuple[Element, Element]:
    """The file's root, and the one `<graph>` in it."""
    depth = 0
    with parsing(path, "XML"):
        try:
            events = iterparse(io.BytesIO(read_bytes(path).lstrip()), events=("start", "end"))
            for event, element in events:
                depth += 1 if event == "start" else -1
                limits.check(str(path), "levels of nesting", depth, limits.NESTING)
                element.tag = element.tag.rpartition("}")[2]
        except DefusedXmlException as error:
            raise InputError(
                f"{path}: declares XML entities, which are never expanded; remove its DOCTYPE"
            ) from error
    root = events.root
    if root.tag != root_tag:
        raise InputError(f"{path}: holds <{root.tag}>, not <{root_tag}>; check its ending")
    graphs = root.findall("graph")
    if len(graphs) != 1:
        raise InputError(f"{path}: holds {len(graphs)} graphs; save just one in the file")
    return root, graphs[0]


def trimmed(text: str | None) -> str | None:
    return (text or "").strip() or None
