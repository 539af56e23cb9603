"""From tables to graphs, sets of graphs and pairs."""

import pandas as pd
import polars as pl
import pytest
from readers.views import columns_of, edge_values, edges_of, notes_of

from foveal import InputError, read
from foveal.readers import read_again


def table(**columns):
    return pl.DataFrame({name: list(values) for name, values in columns.items()})


NODES = table(id="abcd", Age=[1, 2, 3, 4], label="xyxy")
EDGES = table(source="ab", target="bc")


def test_repeats_loops_and_isolated_nodes_are_counted():
    edges = table(source="aabcc", target="bbacc", amount=["9", "10", None, "1", "1"])
    graph = read(NODES, edges=edges)
    assert edge_values(graph, "amount") == {("a", "b"): "10", ("c", "c"): "1"}
    assert len(graph) == 4
    counts = graph.origin.counts
    assert (counts["duplicate_edges"], counts["both_directions"], counts["self_loops"]) == (2, 1, 1)
    assert "different values: 1." in notes_of(graph)
    assert edges_of(read(NODES, edges=edges, directed=True)) == {("a", "b"), ("b", "a"), ("c", "c")}


def test_a_graph_may_have_no_edges(write):
    assert read(NODES, edges=write("e.csv", "source,target,weight\n")).num_edges == 0


def test_edges_to_unknown_ids(write):
    edges = write("e.csv", "source,target,w\na,b,1\nb,z,2\ny,a,3\n")
    with pytest.raises(InputError, match=r"e.csv, row 3: 2 of 3 .* 'z', 'y'; pass --unknown-nodes"):
        read(NODES, edges=edges)
    dropped = read(NODES, edges=edges, unknown_nodes="drop")
    assert edge_values(dropped, "w") == {("a", "b"): "1"}
    assert (dropped.origin.counts["dropped_edges"], dropped.origin.items) == (2, None)
    added = read(NODES, edges=edges, unknown_nodes="add")
    assert added.ids.to_list() == list("abcdyz")
    assert added.table["Age"].to_list() == [1, 2, 3, 4, None, None]
    assert (added.num_edges, added.origin.items) == (3, 4)


def test_other_kinds_of_node_and_more_edges():
    merchants = table(id="mn", sector="pq", AGE=[7, 8])
    graph = read(NODES, nodes=merchants, edges=[EDGES, table(src="a", dst="m", amount=[5])])
    assert graph.origin.items == 4
    assert columns_of(graph) == {
        "Age": [1, 2, 3, 4, 7, 8],
        "label": [*"xyxy", None, None],
        "sector": [None] * 4 + ["p", "q"],
        "kind": ["table 1"] * 4 + ["table 2"] * 2,
    }
    assert edge_values(graph, "amount") == {("a", "b"): None, ("b", "c"): None, ("a", "m"): 5}
    with pytest.raises(InputError, match="both hold the ids 'b'"):
        read(NODES, nodes=table(id="mb"), edges=EDGES)


def test_unusual_key_columns_are_found_by_their_values():
    graph = read(table(x="uuv", account="abc"), edges=table(note="pq", payer="ab", payee="bc"))
    assert edges_of(graph) == {("a", "b"), ("b", "c")}
    assert graph.origin.options == {"id": "account", "edge_source": "payer", "edge_target": "payee"}


def test_ambiguous_key_columns_are_refused():
    with pytest.raises(InputError, match="'old', 'new' holds the ids; name it with --id"):
        read(table(old="abc", new="cab"), edges=EDGES)
    edges = table(by="ca", payer="ab", payee="bc")
    with pytest.raises(InputError, match="--edge-source and --edge-target"):
        read(NODES, edges=edges)
    graph = read(NODES, edges=edges, edge_source="PAYEE", edge_target=" payer", directed=True)
    assert edges_of(graph) == {("b", "a"), ("c", "b")}


def test_rows_are_numbered_where_there_are_no_ids():
    graph = read(table(x=[0.5, 0.1, 0.7]), edges=table(source=[0], target=[2]))
    assert (graph.ids.to_list(), edges_of(graph)) == (["0", "1", "2"], {("0", "2")})


@pytest.mark.parametrize("text", ["id,label\na,x\nb,y\n", "account,label\na,x\nb,y\n", "id\na\n"])
def test_a_node_table_alone_is_not_taken_for_an_edge_list(write, text):
    with pytest.raises(InputError, match="give the edges with --edges"):
        read(write("nodes.csv", text))


def test_ids_that_are_floats():
    graph = read(table(id=[1, 2]), edges=table(source=[1.0], target=[2.0]))
    assert edges_of(graph) == {("1", "2")}
    with pytest.raises(InputError, match="loses digits"):
        read(table(id=[1234567890123456789.0]), edges=EDGES)


def test_json_lines_keep_every_digit_among_mixed_ids(write):
    text = '{"id": 12345678901234567891, "at": {"x": 1}}\n{"id": "b", "at": {"x": 2.5}}\n'
    graph = read(write("n.jsonl", text), edges=table(source="b", target="b"))
    assert graph.ids.to_list() == ["12345678901234567891", "b"]
    assert columns_of(graph) == {"at.x": [1.0, 2.5]}


def test_pandas_index_and_mixed_objects():
    frame = pd.DataFrame({0: [1, "two", None], "x": [0.5, None, 1]}, index=list("abc"))
    graph = read(frame, edges=EDGES)
    assert graph.ids.to_list() == list("abc")
    assert columns_of(graph) == {"0": ["1", "two", None], "x": [0.5, None, 1]}


def test_column_choices_resolve_to_the_real_names():
    origin = read(NODES, edges=EDGES, target=" LABEL", ignore=["age", "id"]).origin
    assert (origin.targets, origin.ignore) == (("label",), ("Age",))
    with pytest.raises(InputError, match="no column 'lable'; did you mean 'label'"):
        read(NODES, edges=EDGES, target="lable")
    with pytest.raises(InputError, match="both ignored and used"):
        read(NODES, edges=EDGES, ignore="age", use="Age")


def test_reading_what_is_read_applies_only_the_choices():
    graph = read(NODES, edges=EDGES, ignore="age")
    assert read(graph) is graph
    again = read(graph, target="label", use="age").origin
    assert (again.targets, again.ignore, again.use) == (("label",), (), ("Age",))
    with pytest.raises(InputError, match="leave out --edges"):
        read(graph, edges=EDGES)


def test_remembered_options_hold_where_they_apply():
    nodes, edges = table(a="pq", b="qp", junk="xy", y="uv"), table(s="p", t="q", w="1")
    keys = {"id": "b", "edge_source": "t", "edge_target": "s"}
    first = read(nodes, edges=edges, ignore="junk", target="y", directed=True, **keys)
    remembered = first.origin.options
    later = read_again(nodes.drop("junk", "y"), remembered, edges=edges)
    assert (later.ids.to_list(), edges_of(later)) == (["q", "p"], {("q", "p")})
    assert read_again(nodes, remembered, edges=edges, id="a").ids.to_list() == ["p", "q"]
    assert edges_of(read_again(EDGES, remembered)) == {("a", "b"), ("b", "c")}


GRAPHS = table(graph="hg", y=[1, 0])
MEMBERS = table(graph="ghgh", id="aabc", x=[1, 2, 3, 4])


def test_three_tables():
    graphs = read(
        GRAPHS, nodes=MEMBERS, edges=table(graph="gh", source="ac", target="ba", w=[5, 6])
    )
    assert (graphs.ids.to_list(), columns_of(graphs)) == (["h", "g"], {"y": [1, 0]})
    assert graphs.offsets.tolist() == [0, 2, 4]
    assert columns_of(graphs.union) == {"x": [2, 4, 1, 3]}
    assert edge_values(graphs[0].union, "w") == {("a", "c"): 6}
    assert edge_values(graphs[1].union, "w") == {("a", "b"): 5}


@pytest.mark.parametrize(
    ("graphs", "nodes", "message"),
    [
        (GRAPHS, MEMBERS, "not in their graph .*'c'"),
        (GRAPHS[1:], MEMBERS, "the graphs 'h' are not in"),
        (table(graph="hgk"), MEMBERS, "no node for the graphs 'k'"),
        (GRAPHS, table(graph="ghg", id="aaa"), "the id 'a' is in rows 0, 2"),
    ],
)
def test_three_tables_that_disagree(graphs, nodes, message):
    with pytest.raises(InputError, match=message):
        read(graphs, nodes=nodes, edges=table(graph="g", source="a", target="c"))


def test_pairs():
    wanted = table(source="da", target="ac", linked=[0, 1])
    pairs = read(wanted, pairs=True, nodes=NODES, edges=EDGES, target="linked")
    assert (pairs.ends.tolist(), pairs.ids.to_list()) == ([[3, 0], [0, 2]], ["0", "1"])
    assert (columns_of(pairs), pairs.graph.num_edges) == ({"linked": [0, 1]}, 2)
    assert read(wanted, pairs=True, edges=EDGES).graph.ids.to_list() == list("abcd")
    with pytest.raises(InputError, match="row 0: the ids 'd' are not in"):
        read(wanted, pairs=True, nodes=NODES[:3], edges=EDGES)
