"""Text tables as people save them."""

import gzip

import polars as pl
import pytest
from readers.views import columns_of, edge_values, edges_of, notes_of

from foveal import InputError, read
from foveal.readers import limits

EDGES = pl.DataFrame({"source": ["a"], "target": ["b"]})


@pytest.mark.parametrize(
    "text",
    [
        "Accounts,,\n,,\nid,x,y\na,1,u\n,,\nb,2,\n,,\n",
        "Report, May 2024\n\nid,x,y\na,1,u\nb,2,\n",
        "Exported:,today,\nBy:,me,\n\nid,x,y\na,1,u\nb,2,\n",
        "sep=;\nid;x;y\na;1;u\nb;2;\n",
        "# a comment\n# id,x,y\na,1,u\nb,2,\n",
        'id, x, y\na, 1, "u"\nb, 2, ""\n',
        "id,x,y,\na,1,u,\nb,2,,\n",
        "id,x,y\na,1,u,\nb,2,,\n",
        ",id,x,y\n,a,1,u\n,b,2,\n",
        "id,x,y\na,1,u\nb,2\n",
        "id,x,y\na,1,u\nb,2,\nTotal,3,\n",
        "id|x|y\na|1|u\nb|2|\n(2 rows)\n",
        "```csv\nid,x,y\na,1,u\nb,2,\n```\n",
        "id,x,y\na,1,u\nid,x,y\nb,2,\n",
        "id,x,y\r\r\na,1,u\r\r\nb,2,\r\r\n",
        "\n\nid , x\xa0,y\n a ,1 ,u\nb,2, \n  \n",
    ],
)
def test_layouts_of_one_table(write, text):
    graph = read(write("nodes.csv", text), edges=EDGES)
    assert graph.ids.to_list() == ["a", "b"]
    assert columns_of(graph) == {"x": ["1", "2"], "y": ["u", None]}


def test_a_quote_inside_a_plain_field_is_text(write):
    graph = read(write("nodes.csv", 'id,size\na,5" disk\nb,8" disk\n'), edges=EDGES)
    assert columns_of(graph) == {"size": ['5" disk', '8" disk']}


def test_values_that_look_like_a_header_or_footer_are_data(write):
    graph = read(write("nodes.csv", "account,x,y\na,u,v\nb,id,w\nTotal,oil,gas\n"), edges=EDGES)
    assert graph.ids.to_list() == ["a", "b", "Total"]


def test_a_header_may_start_as_a_comment_does(write):
    graph = read(write("nodes.csv", "#account,x\nc,u\na,v\nb,v\n"), edges=EDGES)
    assert graph.ids.to_list() == ["c", "a", "b"]


def test_json_that_is_no_table_is_refused(write):
    with pytest.raises(InputError, match="ids must be text"):
        read(write("g.json", '{"nodes": [{"id": 1}], "links": []}'))


def test_ids_may_start_as_comments_do(write):
    graph = read(write("edges.csv", "source,target\n#a,#b\n%c,#a\n"))
    assert edges_of(graph) == {("#a", "#b"), ("#a", "%c")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x\na,1\nb,2,5\n", r"nodes.csv, row 3: 3 fields, but the header has 2"),
        ('id,x\na,"open\nb,2\n', r"nodes.csv, line 3: .* quote"),
        ("id,x,x\na,1,2\nb,1,2\n", r"more than one column is called 'x'"),
        ("Title\n\nid,x\na,1\n\n,2\n", r"nodes.csv, row 6: column 'id' is empty"),
        ("id,x\na,1\nb,2\n\na,3\n", r"the id 'a' is in rows 2, 5"),
        ("id,x:int\na,1\nb,two\n", r"row 3: 'two' in column 'x' is not the declared int"),
        ("id,*\na,1\nb,2\n", r"cannot be called '\*'"),
        ("id,x\n", "holds no rows"),
        ("", "holds no rows"),
        ("id\na\nb\n".encode("utf-16-le"), "save it as UTF-8"),
    ],
)
def test_refusals_name_the_place(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write("nodes.csv", text), edges=EDGES)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id;x;y\na;1.234;0,5\nb;2;1", True),
        ("id;x\na;1,234\nb;2", True),
        ('id,x\na,"1.234,56"\nb,2', True),
        ("id;x\na;1.234\nb;2", None),
        ('id,x\na,"1,234"\nb,2', None),
        ("id;x;y\na;1,234;0.5\nb;2;1", False),
        ("id,x\na,1.234\nb,2", False),
    ],
)
def test_evidence_of_decimal_commas(write, text, expected):
    assert read(write("nodes.csv", text), edges=EDGES).origin.decimal_comma is expected


def test_typed_headers(write):
    nodes = "who:ID(Person),age:int,tags:string[],vip:Bool,note:IGNORE,:LABEL\n"
    nodes += "a,30,p;q,true,x,P\nb,,,false,y,P\n"
    edges = ":END_ID(Person),w:Double(single),:START_ID(Person),:TYPE\nb,0.5,a,KNOWS\n"
    graph = read(write("n.csv", nodes), edges=write("e.csv", edges), directed=True)
    assert columns_of(graph) == {
        "age": [30, None],
        "tags": [["p", "q"], None],
        "vip": [True, False],
        "LABEL": ["P", "P"],
    }
    assert edge_values(graph, "w") == {("a", "b"): 0.5}


def test_an_edge_id_is_no_attribute(write):
    graph = read(write("e.csv", "Source,Target,Type,Id,Weight\na,b,Undirected,0,2\n"))
    assert graph.edge_table.columns == ["Type", "Weight"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("snap.txt", "# Nodes: 3, Edges: 2\n# FromNodeId\tToNodeId\n1\t2\n# more\n2\t10\n"),
        ("konect.tsv", "% sym unweighted\n% 2 3 3\n1 2 \n2 10 \n"),
        ("header.txt", "from to\n1 2  # first\n2 10\n"),
        ("plain.csv", "1,2\n2,10\n"),
        ("repeats.csv", "1,2,1\n2,10,1\n"),
        ("comma.txt", "1 2 0,5\n2 10 1,5\n"),
    ],
)
def test_edge_lists(write, name, text):
    graph = read(write(name, text), directed=True)
    assert graph.ids.to_list() == ["1", "2", "10"]
    assert edges_of(graph) == {("1", "2"), ("2", "10")}


def test_networkx_edge_list_with_attributes(write):
    graph = read(write("g.edgelist", "a b {'weight': 2, 'kind': 'x'}\nb c {}\n"))
    assert edge_values(graph, "weight") == {("a", "b"): 2, ("b", "c"): None}


def test_a_first_edge_between_known_nodes_is_no_header(write):
    graph = read(pl.DataFrame({"id": list("abcd")}), edges=write("e.csv", "a,b\nc,d\n"))
    assert edges_of(graph) == {("a", "b"), ("c", "d")}
    assert "no header" in notes_of(graph)


def test_an_uneven_edge_list_is_refused(write):
    with pytest.raises(InputError, match="row 3: 3 fields, but row 2 has 2"):
        read(write("g.txt", "# c\na b\nNew York c\n"))


def test_limits(write, monkeypatch):
    with pytest.raises(InputError, match="columns is over the limit"):
        read(write("wide.csv", "id" + ",c" * limits.COLUMNS + "\n"), edges=EDGES)
    with pytest.raises(InputError, match="nesting is over the limit"):
        read(write("deep.jsonl", '{"id":' + "[" * 200 + "]" * 200 + "}"), edges=EDGES)
    monkeypatch.setattr(limits, "UNPACKED_FREELY", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(write("bomb.csv.gz", gzip.compress(b"0" * 10**6)), edges=EDGES)
    monkeypatch.setattr(limits, "FIELD_BYTES", 100)
    rows = "".join(f"n{number},x\n" for number in range(200))
    with pytest.raises(InputError, match="row 202: a field is over the limit"):
        read(write("long.csv", f"id,x\n{rows}a,{'x' * 101}\n"), edges=EDGES)


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ("id,x,y\nb,2,v\n", "repeats of the header row: 1"),
        ("id,x,y\nb,2,v\nid,x,y\n", "repeats of the header row: 2"),
        ("b,2,v,\nc,3\n", "read as empty: 1 (first, row 4)"),
        ("b,2,v,\nc,3\nd,4\n", "read as empty: 2 (first, row 4)"),
    ],
)
def test_notes_count_the_untidy_rows(write, rows, note):
    assert note in notes_of(read(write("nodes.csv", "id,x,y\na,1,u\n" + rows), edges=EDGES))
