"""LINQS folders: `NAME.content` (id, features, class) and `NAME.cites` (cited, citing)."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from foveal.errors import InputError
from foveal.graph.graph import Graph
from foveal.readers import limits
from foveal.readers.matrices import as_matrix, compact
from foveal.readers.node_tables import read_graph
from foveal.readers.opening import existing, parsing, read_utf8
from foveal.readers.options import Options
from foveal.readers.tables.table import Table, categories


def read_linqs(content: Path, options: Options) -> Graph:
    papers, cites = _fields(content), _fields(existing(content.with_suffix(".cites")))
    if papers.frame.width < 3:
        raise InputError(f"{content}: each row must hold an id, features and a class")
    if cites.frame.width != 2:
        raise InputError(f"{cites.name}: each row must hold two ids, the cited and the citing")
    frame = pl.DataFrame([papers.frame[:, 0].alias("id"), categories("label", papers.frame[:, -1])])
    links = pl.DataFrame({"source": cites.frame[:, 1], "target": cites.frame[:, 0]})
    graph = read_graph([replace(papers, frame=frame)], [replace(cites, frame=links)], options)

    with parsing(content, "numbers between each id and class"):
        features = papers.frame[:, 1:-1].cast(pl.Float32)
    added = len(graph) - len(papers)
    matrix = as_matrix(np.pad(features.to_numpy(), ((0, added), (0, 0))), str(content))
    origin = replace(graph.origin, targets=("label",), options={})
    return replace(graph, matrix=compact(matrix), origin=origin)


def _fields(path: Path) -> Table:
    text = read_utf8(path).strip()
    first = text.partition(b"\n")[0]
    separator = "\t" if b"\t" in first else " "
    limits.check(str(path), "columns", first.count(separator.encode()), limits.COLUMNS)
    with parsing(path, "a LINQS table"):
        frame = pl.read_csv(
            text, has_header=False, separator=separator, infer_schema=False, quote_char=None
        )
    table = Table(str(path), frame, range(1, frame.height + 1))
    return table.filter(frame[:, 0].is_not_null() | frame[:, -1].is_not_null())
