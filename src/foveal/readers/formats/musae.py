"""MUSAE folders: `NAME_target.csv`, `NAME_edges.csv` and `NAME_features.json`."""

from pathlib import Path

from foveal.graph.graph import Graph
from foveal.readers.matrices import with_features
from foveal.readers.node_tables import read_graph
from foveal.readers.options import Options
from foveal.readers.tables.sources import read_table


def read_musae(target_file: Path, options: Options) -> Graph:
    prefix = str(target_file).removesuffix("target.csv")
    nodes, edges = read_table(target_file, "nodes"), read_table(f"{prefix}edges.csv", "edges")
    return with_features(read_graph([nodes], [edges], options), f"{prefix}features.json")
