"""`read`, and its forms for the data that a fitted model is given."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from foveal.graph.data import Data, graph_of, is_molecular
from foveal.graph.graph import Graph
from foveal.graph.graph_set import GraphSet
from foveal.graph.pair_set import PairSet
from foveal.readers.dispatch import TABLE_OPTIONS, read_source
from foveal.readers.matrices import with_features
from foveal.readers.molecules.sources import molecule_pieces
from foveal.readers.options import Options, with_choices

PIECE_ROWS = 2_000


def read(
    data: Any,
    *,
    edges: Any = None,
    nodes: Any = None,
    features: Any = None,
    id: str | None = None,
    edge_source: str | None = None,
    edge_target: str | None = None,
    smiles: str | None = None,
    directed: bool = False,
    target: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] = (),
    use: str | Sequence[str] = (),
    pairs: bool = False,
    unknown_nodes: Literal["error", "drop", "add"] = "error",
    decimal: Literal["point", "comma"] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
) -> Data:
    """Read a graph, a set of graphs, or pairs of nodes.

    Args:
        data: What gets predictions. A table (a path or a frame) of nodes, graphs, molecules or
            pairs; an edge list, graph file, SDF or folder; a benchmark's name; a list of SMILES;
            or a NetworkX, SciPy or PyTorch Geometric graph.
        edges: A table of edges, or a list of them.
        nodes: Tables of other kinds of node; or the nodes, where `data` lists graphs or pairs.
        features: Ready-made node features: a `.json`, `.npy` or sparse `.npz` file, or a matrix.
        id: The column of ids, where it has no usual name.
        edge_source: The column where edges start, where it has no usual name.
        edge_target: The column where they end.
        smiles: The column of SMILES, where it cannot be detected.
        directed: Whether edges keep their direction.
        target: The columns to predict.
        ignore: Columns that must not become features.
        use: Columns that become features even where they would be left out.
        pairs: Whether `data` is a table of node pairs.
        unknown_nodes: What to do with an edge to an id that no node table lists.
        decimal: The decimal mark, for numbers such as `1,234` whose column does not show it.
        date_order: Day or month first, for dates such as `01/02/2024` likewise.

    Raises:
        InputError: The input is wrong or ambiguous. The message says where, and the fix.
    """
    given = {key: value for key, value in locals().items() if key != "data"}
    return read_again(data, {}, **given)


def read_again(data: Any, remembered: Mapping[str, Any], **given: Any) -> Data:
    """`read`, with a model's options standing in for those not given, wherever they apply."""
    options = Options.of(given, remembered)
    if isinstance(data, Graph | GraphSet | PairSet):
        options.refuse((*TABLE_OPTIONS, "id"), data.origin.name, "has been read already")
        if not graph_of(data).directed:
            options.refuse(["directed"], data.origin.name, "has been read as undirected")
        if is_molecular(data):
            options.refuse(["features"], data.origin.name, "holds molecules")
        choices = options.target, options.ignore, options.use, options.decimal, options.date_order
        if options.features is None and not any(choices):
            return data
    else:
        data = read_source(data, options)
    if options.features is not None:
        data = _with_features(data, options.features)
    return with_choices(data, options)


def read_chunks(data: Any, remembered: Mapping[str, Any], **given: Any) -> Iterator[Data]:
    """`read_again`, but a file of molecules comes in pieces, and only one is held at a time."""
    options = Options.of(given, remembered)
    if (pieces := molecule_pieces(data, options, PIECE_ROWS)) is None:
        yield read_again(data, remembered, **given)
    else:
        yield from (with_choices(piece, options) for piece in pieces)


def _with_features(data: Data, features: Any) -> Data:
    graph = with_features(replace(graph_of(data), origin=data.origin), features)
    if isinstance(data, GraphSet):
        return replace(data, union=graph, origin=graph.origin)
    return replace(data, graph=graph, origin=graph.origin) if isinstance(data, PairSet) else graph
