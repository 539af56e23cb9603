"""Tables as databases, data frames and Spark leave them."""

from decimal import Decimal
from uuid import UUID

import pandas as pd
import polars as pl
import pytest
from readers.views import columns_of, edge_values, edges_of, notes_of

from foveal import InputError, read
from foveal.features.summary import summarise
from foveal.readers import limits

EDGES = pl.DataFrame({"source": ["a"], "target": ["b"]})
NUMBERED = pl.DataFrame({"source": [1], "target": [2]})


@pytest.mark.parametrize(
    "text",
    [
        " id | x \n----+---\n a  | 1\n b  | 2\n(2 rows)\n\n",
        "+----+---+\n| id | x |\n+----+---+\n| a | 1 |\n| b | 2 |\n+----+---+\n2 rows in set\n",
        "| id | x |\n|:---|---:|\n| a | 1 |\n| b | 2 |\n",
        "id,x\n---,-\na,1\nb,2\n\n(2 rows affected)\n\nCompletion time: 2024-01-01T10:00:00\n",
        "id,x\na,1\nb,2\n\n2 rows selected.\n",
        "id;x\na;1\nb;2\nGesamtergebnis;3,00 €\n;\nSource: CRM;\n",
        "Here it is:\n\n```csv\nid,x\na,1\nb,2\n```\n\nThat is all.\n",
        "\ufeffid,x\na,1\n\ufeffid,x\nb,2\n\x1a",
    ],
)
def test_lines_around_the_rows_are_no_nodes(write, text):
    graph = read(write("nodes.txt", text), edges=EDGES)
    assert (graph.ids.to_list(), columns_of(graph)) == (["a", "b"], {"x": ["1", "2"]})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.txt", "```\na b\nb c\n```\n"),
        ("g.csv", "```csv\nsource,target\na,b\nb,c\n```\n"),
        ("g.jsonl", '```json\n{"u": "a", "v": "b"}\n{"u": "b", "v": "c"}\n```'),
        ("g.csv", ",payer,payee\n0,a,b\n1,b,c\n"),
        ("g.txt", "a\tknows\tb\nb\tlikes\tc\n"),
    ],
)
def test_edge_lists_in_odd_company(write, name, text):
    assert edges_of(read(write(name, text))) == {("a", "b"), ("b", "c")}


def test_a_fence_inside_a_value_is_text(write):
    graph = read(write("n.csv", 'id,x\na,"see\n```\ncode\n```\n"\nb,y\n'), edges=EDGES)
    assert columns_of(graph) == {"x": ["see\n```\ncode\n```", "y"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target\ra,b\rb,c\0\r", "line 3: holds a NUL byte"),
        ("source,target\n7,1.23457E+18\n", "row 2: .* a spreadsheet has rounded"),
        ("source,target\n1,2.0\n2,1.0\n", "'1.0', '2.0' also occur without the .0"),
        ("0,1,0,0,1\n" * 5, "like an adjacency matrix"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1\n", "end its name in .mtx"),
        ("gene partner score\np q 490\nq r 190\n", "--edge-source"),
    ],
)
def test_edge_lists_that_would_be_misread(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write("g.txt", text))


def test_an_end_that_looks_like_a_gap_is_pointed_out(write):
    assert "'NULL' counts as an id" in notes_of(read(write("e.csv", "src,dst\na,NULL\n")))


def test_dates_called_from_and_to_are_no_ends(write):
    edges = write("e.csv", "caller,callee,from,to\na,b,2020-01-01,2020-01-02\n")
    graph = read(pl.DataFrame({"id": ["a", "b"]}), edges=edges)
    assert edge_values(graph, "to") == {("a", "b"): "2020-01-02"}


@pytest.mark.parametrize(
    "text", [",id\n5,a\n9,b\n", "Unnamed: 0,id\n5,a\n9,b\n", ",Unnamed: 0,id\n0,5,a\n1,9,b\n"]
)
def test_a_saved_index_is_no_feature(write, text):
    graph = read(write("n.csv", text), edges=EDGES)
    assert set(summarise(graph)["columns"].values()) == {"id"}


def test_edges_follow_the_index_of_a_sorted_frame():
    frame = pd.DataFrame({"x": [0.5, 0.9, 0.1]}).sort_values("x")
    graph = read(frame, edges=NUMBERED)
    assert dict(zip(graph.ids, graph.table["x"], strict=True)) == {"0": 0.5, "1": 0.9, "2": 0.1}


def test_ids_that_pandas_saves_as_a_range(tmp_path):
    frame = pd.DataFrame({"x": [0.5, 0.9, 0.1]}, index=pd.RangeIndex(1, 4, name="id"))
    frame.to_parquet(tmp_path / "n.parquet")
    assert read(tmp_path / "n.parquet", edges=NUMBERED).ids.to_list() == ["1", "2", "3"]


def test_types_that_database_drivers_give():
    ids = [UUID(int=1), UUID(int=2)]
    frame = pd.DataFrame({"id": ids, "month": pd.period_range("2020-01", periods=2, freq="M")})
    graph = read(frame, edges=pd.DataFrame({"source": ids[:1], "target": ids[1:]}))
    assert graph.ids.to_list() == [str(one) for one in ids]
    assert summarise(graph)["columns"] == {"month": "date"}
    decimals = pl.Series("id", map(Decimal, (1, 2, 10)), pl.Decimal(38, 10))
    assert read(decimals.to_frame(), edges=NUMBERED).ids.to_list() == ["1", "2", "10"]


def test_folders_that_spark_writes(write, tmp_path):
    for number, (node, country) in enumerate([("a", "DE"), ("b", "FR")]):
        write(f"csv/part-{number}.csv", f"id,country\n{node},{country}\n")
        part = write(f"parquet/country={country}/part-0.snappy.parquet", "")
        pl.DataFrame({"id": [node]}).write_parquet(part)
    for name in ("csv", "parquet"):
        write(f"{name}/_SUCCESS", "")
        write(f"{name}/.part-0.crc", "crc")
        graph = read(tmp_path / name, edges=EDGES)
        assert (graph.ids.to_list(), columns_of(graph)) == (["a", "b"], {"country": ["DE", "FR"]})
    write("parquet/_delta_log/0.json", "{}")
    with pytest.raises(InputError, match="export a file"):
        read(tmp_path / "parquet", edges=EDGES)


def test_parquet_that_unpacks_to_too_much(tmp_path, monkeypatch):
    path = tmp_path / "e.parquet"
    pl.DataFrame({"source": [f"{n:0100}" for n in range(1000)], "target": "b"}).write_parquet(path)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 50_000)
    with pytest.raises(InputError, match="unpacked bytes is over the limit"):
        read(path)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1999)
    with pytest.raises(InputError, match="2,000 cells is over the limit"):
        read(path)


def test_a_wrong_sheet_is_named_with_the_way_to_choose_another(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        pd.DataFrame({"id": ["a"], "x": [1], "y": [2]}).to_excel(book, sheet_name="Kunden")
        pd.DataFrame({"payer": ["a"], "payee": ["a"]}).to_excel(book, sheet_name="Zahlungen")
    with pytest.raises(InputError, match=r"sheet 'Kunden', one of 2; .* call it edges"):
        read(path, edges=path)


def test_an_adjacency_list_is_not_taken_for_edges_with_columns(write):
    with pytest.raises(InputError, match="adjacency list"):
        read(write("g.csv", "a;b;c;d\nb;c\nc;a;d\nd;a\n"))
    assert read(write("g.csv", "a;b;0.5\nb;c\nc;a;2\n")).num_edges == 3
