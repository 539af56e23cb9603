"""What is particular to each graph format and to feature files."""

import pickle

import numpy as np
import polars as pl
import pytest
from readers.views import columns_of, edge_values, edges_of, notes_of
from scipy import sparse

from foveal import InputError, read

EDGES = pl.DataFrame({"source": ["a", "b"], "target": ["b", "c"]})
TU = {
    "A": "1, 3\n3, 1\n2, 4\n4, 2\n",
    "graph_indicator": "1\n2\n1\n2\n2\n",
    "graph_labels": "1\n-1\n",
    "node_labels": "0\n1\n2\n3\n4\n",
    "node_attributes": "0.5, 1\n1.5, 1\n2.5, 1\n3.5, 1\n4.5, 1\n",
    "edge_labels": "7\n7\n8\n8\n",
}


def tu_folder(write, **changes):
    paths = [write(f"T/raw/T_{part}.txt", text) for part, text in (TU | changes).items()]
    return paths[0].parents[1]


def test_tu_folder(write):
    graphs = read(tu_folder(write))
    assert (graphs.offsets.tolist(), graphs.origin.targets) == ([0, 2, 5], ("label",))
    assert columns_of(graphs) == {"label": ["1", "-1"]}
    assert graphs.union.table["node_label"].dtype == pl.Categorical
    assert graphs.union.table["attribute_1"].to_list() == [0.5, 2.5, 1.5, 3.5, 4.5]
    assert edge_values(graphs[1].union, "edge_label") == {("0", "1"): "8"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"A": "1, 3\n0, 1\n"}, "T_A.txt, row 2: numbers must run from 1"),
        ({"A": "1, 2\n"}, "joins nodes of different graphs"),
        ({"node_labels": "0\n"}, "T_node_labels.txt: has 1 row, but the set needs 5"),
        ({"graph_indicator": "1\n3\n1\n3\n3\n"}, "leaving none out"),
    ],
)
def test_broken_tu_folder(write, change, message):
    with pytest.raises(InputError, match=message):
        read(tu_folder(write, **change))


def test_linqs_citations_run_right_to_left(write, tmp_path):
    write("x.content", "31\t0\t1\tTheory\n5\t1\t0\tRules\n")
    write("x.cites", "31\t5\n")
    graph = read(tmp_path, directed=True)
    assert (edges_of(graph), columns_of(graph)) == ({("5", "31")}, {"label": ["Theory", "Rules"]})
    assert graph.matrix.tolist() == [[0, 1], [1, 0]]


def test_musae_folder(write, tmp_path):
    write("x_target.csv", "id,y\n1,u\n0,v\n")
    write("x_edges.csv", "id_1,id_2\n0,1\n")
    write("x_features.json", '{"0": [1], "1": [0]}')
    assert read(tmp_path).matrix.toarray().tolist() == [[1, 0], [0, 1]]


def test_npz_with_masks(tmp_path):
    eye = np.eye(3, dtype=bool)
    masks = {"train_masks": eye[:2], "val_masks": eye[1:], "test_masks": eye[[2, 0]]}
    arrays = {"edges": [[2, 0]], "node_features": np.eye(3, 40), "node_labels": [4, 4, 5]}
    np.savez(tmp_path / "g.npz", **arrays, **masks)
    graph = read(tmp_path / "g.npz")
    assert (edges_of(graph), columns_of(graph)) == ({("0", "2")}, {"label": ["4", "4", "5"]})
    assert isinstance(graph.matrix, sparse.csr_array)
    assert [part.tolist() for part in graph.origin.folds["1"]] == [[1], [2], [0]]


@pytest.mark.parametrize(
    "namespace",
    [
        "http://www.gephi.org/gexf",
        "http://www.gephi.org/gexf/1.1draft",
        "http://www.gexf.net/1.2draft",
        "http://gexf.net/1.3",
    ],
)
def test_gexf_of_every_version(write, namespace):
    text = f"""<gexf xmlns="{namespace}" xmlns:viz="{namespace}/viz">
    <graph defaultedgetype="directed"><attributes class="node">
    <attribute id="0" title="age" type="integer"><default>9</default>
    </attribute><attribute id="1" title="tags" type="liststring"/></attributes>
    <nodes><node id="a" label="Ann"><viz:size value="3"/><attvalues><attvalue for="0" value="30"/>
    <attvalue id="1" value="[p, q]"/></attvalues></node><node id="b"/><node id="c"/></nodes>
    <edges><edge source="a" target="b"/><edge source="b" target="c" weight="2" type="undirected"/>
    </edges></graph></gexf>"""
    graph = read(write("g.gexf", text), directed=True)
    assert columns_of(graph) == {
        "label": ["Ann", None, None],
        "age": [30, 9, 9],
        "tags": [["p", "q"], None, None],
    }
    assert edge_values(graph, "weight") == {("a", "b"): 1, ("b", "c"): 2, ("c", "b"): 2}


def graphml(body, prolog=""):
    key = '<key id="k" for="node" attr.name="name"/>'
    return f'{prolog}<graphml>{key}<graph edgedefault="directed">{body}</graph></graphml>'


def test_graphml_ids_may_come_from_an_attribute(write):
    nodes = '<node id="n0"><data key="k">a</data></node><node id="n1"><data key="k">b</data></node>'
    graph = read(write("g.graphml", graphml(nodes + '<edge source="n1" target="n0"/>')), id="name")
    assert edges_of(graph) == {("a", "b")}
    assert "only --directed keeps" in notes_of(graph)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (graphml('<node id="a"/><node id="a"/>'), "the id 'a' is in rows 1, 2"),
        (graphml('<node id="a"/><edge source="a" target="z"/>'), "'z'; pass --unknown-nodes"),
        (graphml('<node id="&e;"/>', '<!DOCTYPE g [<!ENTITY e "a">]>'), "XML entities"),
        (graphml("<a>" * 200 + "</a>" * 200), "nesting is over the limit"),
    ],
)
def test_graphml_refusals(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write("g.graphml", text))


def test_gml_with_a_repeated_edge_and_a_drawing(write):
    nodes = 'node [ id 5 label "É" graphics [ x 1.0 ] ] node [ id 7 label "F" ]'
    text = f'Creator "a graph [tool]"\ngraph\n[ {nodes} {"edge [ source 5 target 7 ] " * 2}]'
    graph = read(write("g.gml", text))
    assert (edges_of(graph), columns_of(graph)) == ({("5", "7")}, {"label": ["É", "F"]})
    assert graph.origin.counts["duplicate_edges"] == 1


def test_matrix_market_patterns_and_shapes(write):
    banner = "%%MatrixMarket matrix coordinate pattern"
    graph = read(write("g.mtx", f"{banner} symmetric\n3 3 1\n2 1"))
    assert (len(graph), edges_of(graph), graph.edge_table.width) == (3, {("0", "1")}, 0)
    with pytest.raises(InputError, match="must be square"):
        read(write("g.mtx", f"{banner} general\n3 4 1\n2 1\n"))
    with pytest.raises(InputError, match="nodes is over the limit"):
        read(write("g.mtx", f"{banner} general\n{10**12} {10**12} 1\n2 1\n"))


def test_json_features_follow_the_ids(write):
    graph = read(EDGES, features=write("f.json", '{"c": [3, 0, 3], "a": [1], "z": [4]}'))
    assert graph.matrix.toarray().tolist() == [[0, 1, 0, 0, 0], [0] * 5, [1, 0, 0, 1, 0]]
    assert graph.matrix.dtype == np.float32 and graph.matrix.has_sorted_indices
    assert "1 node has no entry" in notes_of(graph)


def test_array_features_follow_the_rows(tmp_path):
    values = np.arange(6).reshape(3, 2)
    np.save(tmp_path / "f.npy", values)
    sparse.save_npz(tmp_path / "f.npz", sparse.csc_matrix(values))
    assert read(EDGES, features=tmp_path / "f.npy").matrix.tolist() == values.tolist()
    matrix = read(EDGES, features=tmp_path / "f.npz").matrix
    assert isinstance(matrix, sparse.csr_array) and (matrix.toarray() == values).all()


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (np.ones((2, 2)), "has 2 rows, but .* has 3 nodes"),
        (np.array([[1], [np.nan], [1]]), "row 1: holds NaN"),
        ({"a": [0.5]}, "must be a list of feature ids"),
        ({"z": [0]}, "none of its keys"),
    ],
)
def test_wrong_features(features, message):
    with pytest.raises(InputError, match=message):
        read(EDGES, features=features)


def test_an_array_beside_shuffled_numbered_ids_is_ambiguous():
    edges = pl.DataFrame({"source": [0], "target": [1]})
    with pytest.raises(InputError, match="could follow the ids or the rows"):
        read(pl.DataFrame({"id": [1, 0]}), edges=edges, features=np.eye(2))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_no_file_is_unpickled(write, tmp_path):
    trap = Trap(tmp_path / "sprung")
    np.save(tmp_path / "f.npy", np.array([trap]), allow_pickle=True)
    np.savez(tmp_path / "g.npz", edges=np.array([trap]))
    for name in ("g.npz", *(write(f"p.{end}", pickle.dumps(trap)) for end in ("pkl", "npz"))):
        with pytest.raises(InputError):
            read(tmp_path / name)
    with pytest.raises(InputError):
        read(EDGES, features=tmp_path / "f.npy")
    assert not trap.path.exists()
