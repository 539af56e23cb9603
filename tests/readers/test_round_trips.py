"""A random graph, written in each format and spelling, reads back equal."""

import csv
import gzip
import io
from itertools import product

import networkx as nx
import numpy as np
import polars as pl
import pytest
import scipy.io
import xlsxwriter
from readers.views import edge_values, edges_of
from scipy import sparse

from foveal import read

AWKWARD_IDS = ["007", "7", "NA", "null", "1234567890123456789", "1234567890123456788", "é-1", "1.0"]
TEXTS = ["plain", "a, b", "a;b|c", 'say "hi"', "two\nlines", "Zürich €", "<&>", "=1+1"]
HEADERS = [
    ("id", "source", "target"),
    (" Id ", "SOURCE ", " Target"),
    ("user:ID", ":START_ID", ":END_ID"),
    ("~id", "~from", "~to"),
    ("id", "src", "dst"),
    ("NodeId", "FromNodeId", "ToNodeId"),
]


def random_tables(seed):
    rng = np.random.default_rng(seed)
    ids = rng.permutation(AWKWARD_IDS + [f"n{n}" for n in range(rng.integers(2, 9))]).tolist()
    pairs = [(a, b) for a in ids for b in ids if a <= b and rng.random() < 0.25]
    nodes = pl.DataFrame(
        {
            "id": ids,
            "size": [None if n == 1 else float(rng.integers(999)) + 0.25 for n in range(len(ids))],
            "text": rng.choice(TEXTS, len(ids)).tolist(),
        }
    )
    edges = pl.DataFrame(pairs, ["source", "target"], orient="row")
    return nodes, edges.with_columns(weight=rng.integers(1, 50, len(pairs)) + 0.5)


def assert_same(graph, nodes, edges):
    def numbers(column):
        text = column.cast(pl.String)
        return (text.str.replace(",", ".") if graph.origin.decimal_comma else text).cast(float)

    assert graph.ids.to_list() == nodes["id"].to_list()
    assert sorted(graph.table.columns) == ["size", "text"]
    assert numbers(graph.table["size"]).to_list() == nodes["size"].to_list()
    assert graph.table["text"].to_list() == nodes["text"].to_list()
    assert graph.edge_table.columns == ["weight"]
    weights = dict(
        zip(edge_values(graph, "weight"), numbers(graph.edge_table["weight"]), strict=True)
    )
    assert weights == {(source, target): weight for source, target, weight in edges.rows()}


def as_text(frame, header, separator, line_end, rng):
    comma = separator == ";"
    rows = [
        [str(cell).replace(".", ",") if comma and type(cell) is float else cell for cell in row]
        for row in frame.rows()
    ]
    order = rng.permutation(len(header))
    rows = [[row[n] for n in order] for row in [header, *rows]]
    rows.insert(3, [])
    if rng.random() < 0.5:
        rows = [["Export of 3 May"], [], *rows]
    file = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]).item()
    csv.writer(file, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(rows)
    return file.getvalue().replace("\n", line_end)


SPELLINGS = list(product(",;\t|", ["\n", "\r\n", "\r"], ["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize(("seed", "spelling"), list(enumerate(SPELLINGS)))
def test_text_tables(write, seed, spelling):
    separator, line_end, encoding = spelling
    rng = np.random.default_rng(seed)
    nodes, edges = random_tables(seed)
    key, source, target = HEADERS[seed % len(HEADERS)]
    paths = []
    for name, frame, header in (
        ("nodes", nodes, [key, "size", "text"]),
        ("edges", edges.sample(fraction=1, shuffle=True, seed=seed), [source, target, "weight"]),
    ):
        content = as_text(frame, header, separator, line_end, rng).encode(encoding)
        packed = rng.random() < 0.3
        paths.append(
            write(f"{name}.csv" + ".gz" * packed, gzip.compress(content) if packed else content)
        )
    assert_same(read(paths[0], edges=paths[1]), nodes, edges)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("ending", "writer"),
    [("parquet", "write_parquet"), ("jsonl", "write_ndjson"), ("json", "write_json")],
)
def test_typed_files(tmp_path, seed, ending, writer):
    nodes, edges = random_tables(seed)
    paths = tmp_path / f"nodes.{ending}", tmp_path / f"edges.{ending}"
    for frame, path in zip((nodes, edges), paths, strict=True):
        getattr(frame, writer)(path)
    assert_same(read(paths[0], edges=paths[1]), nodes, edges)


@pytest.mark.parametrize(("corner", "edge_sheet"), [("A1", "Edges"), ("C4", "Sheet2")])
def test_workbook_with_a_sheet_each(tmp_path, corner, edge_sheet):
    nodes, edges = random_tables(0)
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        book.add_worksheet("Cover").write("A1", "Read me")
        edges.write_excel(book, edge_sheet, position=corner)
        nodes.write_excel(book, "Nodes", position=corner)
        if corner != "A1":
            book.get_worksheet_by_name("Nodes").write("A2", "Accounts in May")
    assert_same(read(path, edges=path), nodes, edges)


@pytest.mark.parametrize("convert", ["clone", "lazy", "to_pandas", "to_arrow"])
def test_frames(convert):
    nodes, edges = random_tables(1)
    assert_same(read(getattr(nodes, convert)(), edges=getattr(edges, convert)()), nodes, edges)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", ["networkx", "graphml", "gexf", "gml"])
def test_graph_formats(tmp_path, seed, form):
    nodes, edges = random_tables(seed)
    source = nx.Graph()
    for row in nodes.iter_rows(named=True):
        source.add_node(row.pop("id"), **{k: v for k, v in row.items() if v is not None})
    source.add_weighted_edges_from(edges.rows())
    if form != "networkx":
        getattr(nx, f"write_{form}")(source, tmp_path / f"graph.{form}")
        source = tmp_path / f"graph.{form}"
    assert_same(read(source), nodes, edges)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", ["scipy", "mtx", "npz"])
def test_matrices(tmp_path, seed, form):
    matrix = sparse.random_array((12, 12), density=0.2, rng=seed)
    source = matrix if form == "scipy" else tmp_path / f"graph.{form}"
    if form == "mtx":
        scipy.io.mmwrite(source, matrix)
    elif form == "npz":
        sparse.save_npz(source, matrix.tocsr())
    graph = read(source, directed=True)
    found = graph.links.to_scipy(graph.edge_table["weight"].to_numpy())
    np.testing.assert_allclose(found.toarray(), matrix.toarray())


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("separator", [" ", "\t", "   ", ","])
def test_edge_lists_without_a_header(write, seed, separator):
    _, edges = random_tables(seed)
    lines = [separator.join(map(str, row)) for row in edges.sample(fraction=1, seed=seed).rows()]
    graph = read(write("graph.txt", "\n".join(["% made here", "# by a test", *lines])))
    assert edges_of(graph) == set(edges.drop("weight").rows())


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("directed", [False, True])
def test_the_order_of_rows_and_columns_changes_no_edge(seed, directed):
    rng = np.random.default_rng(seed)
    edges = pl.DataFrame(rng.integers(5, size=(60, 4)), ["source", "target", "amount", "day"])
    shuffled = edges.sample(fraction=1, shuffle=True, seed=seed)[:, ::-1]
    first, second = read(edges, directed=directed), read(shuffled.cast(str), directed=directed)
    assert first.ids.equals(second.ids)
    for column in ("amount", "day"):
        as_written = {edge: str(value) for edge, value in edge_values(first, column).items()}
        assert as_written == edge_values(second, column)
