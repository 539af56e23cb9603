"""Damaged files end in a result or a one-line `InputError`, and in nothing else."""

import gzip
import io
import os
import random

import numpy as np
import polars as pl
import pytest
from scipy import sparse

from foveal import InputError, read
from foveal.graph.data import graph_of
from foveal.readers.folds import read_split

ROUNDS = int(os.environ.get("FOVEAL_MUTATIONS", "30"))
PIECES = [
    *(bytes([byte]) for byte in b"\0\n\r\t ,;|\"'#%-.09:<>[]{}\xff"),
    *(b"", b"-1", b"1e999", b"nan", b"null", b"9" * 25, b"[]", b"{}", b"\xff\xfe", b":int", b"^$"),
]
NODES = b'id,x,label\na,1.5,"u, v"\nb,,w\nc,3,w\n'
EDGES = b"source,target,w\na,b,1\nb,c,2\nc,b,3\n"
GRAPHML = b"""<graphml><key id="k" for="node" attr.name="x" attr.type="int"><default>1</default>
</key><graph edgedefault="directed"><node id="a"><data key="k">2</data></node><node id="b"/>
<edge source="a" target="b"/></graph></graphml>"""
GEXF = b"""<gexf><graph><attributes class="node"><attribute id="0" title="x" type="liststring"/>
</attributes><nodes><node id="a"><attvalues><attvalue for="0" value="p|q"/></attvalues></node>
<node id="b"/></nodes><edges><edge source="a" target="b" weight="2"/></edges></graph></gexf>"""


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def table_case(name, content):
    return {name: content, "e.csv": EDGES}, lambda f: read(f / name, edges=f / "e.csv")


def file_case(name, content):
    return {name: content}, lambda f: read(f / name)


def features_case(name, content):
    return {name: content}, lambda f: read(EDGE_FRAME, features=f / name)


def split_case(name, content):
    return {name: content}, lambda f: read_split(f / name, read(EDGE_FRAME))


NODE_FRAME, EDGE_FRAME = pl.read_csv(NODES), pl.read_csv(EDGES)
ARRAYS = {"edges": [[0, 1]], "node_features": np.eye(2), "node_labels": [0, 1]}
CASES = {
    "csv": table_case("n.csv", NODES),
    "typed": table_case("n.csv", b"n:ID;x:float;t:int[];:LABEL\na;1,5;1;P\nb;2;;P\nc;3;2;Q\n"),
    "gzip": table_case("n.csv.gz", gzip.compress(NODES, mtime=0)),
    "jsonl": table_case("n.jsonl", b'{"id":"a","t":[1,2],"o":{"x":1}}\n{"id":"b"}\n{"id":"c"}\n'),
    "xlsx": table_case("n.xlsx", saved(NODE_FRAME.write_excel)),
    "edge list": file_case("g.txt", b"# c\n1 2 0.5\n2 3 1\n3 1 2\n"),
    "edge csv": file_case("g.csv", b"1,2,1\n2,3,1\n"),
    "edge dicts": file_case("g.txt", b"a b {'w': 1}\nb a {'w': [2]}\n"),
    "graphml": file_case("g.graphml", GRAPHML),
    "gexf": file_case("g.gexf", GEXF),
    "gml": file_case(
        "g.gml", b'graph [ node [ id 0 x "a" ] node [ id 1 ] edge [ source 0 target 1 ] ]'
    ),
    "mtx": file_case(
        "g.mtx", b"%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 2\n2 3 1\n"
    ),
    "npz": file_case("g.npz", saved(lambda file: np.savez(file, **ARRAYS))),
    "json features": features_case("f.json", b'{"a": [0, 2], "b": [], "c": [1]}'),
    "npy features": features_case("f.npy", saved(lambda file: np.save(file, np.eye(3)))),
    "npz features": features_case(
        "f.npz", saved(lambda f: sparse.save_npz(f, sparse.eye(3).tocsr()))
    ),
    "split table": split_case("s.csv", b"id,fold\na,train\nb,val\nc,test\n"),
    "split json": split_case(
        "s.json", b'[{"test": [0], "model_selection": [{"train": [1], "validation": [2]}]}]'
    ),
    "linqs": ({"a.content": b"p\t0\t1\tx\nq\t1\t0\ty\n", "a.cites": b"p\tq\n"}, read),
    "tu": (
        {
            "T_A.txt": b"1, 2\n2, 1\n3, 4\n",
            "T_graph_indicator.txt": b"1\n1\n2\n2\n",
            "T_graph_labels.txt": b"1\n-1\n",
            "T_edge_labels.txt": b"0\n0\n1\n",
            "T_node_attributes.txt": b"1, 2\n3, 4\n5, 6\n7, 8\n",
        },
        read,
    ),
    "three tables": (
        {
            "g.csv": b"graph,y\ng,1\nh,0\n",
            "n.csv": b"graph,id\ng,a\nh,a\ng,b\n",
            "e.csv": b"graph,source,target\ng,a,b\nh,a,a\n",
        },
        lambda f: read(f / "g.csv", nodes=f / "n.csv", edges=f / "e.csv"),
    ),
    "pairs": (
        {"p.csv": b"id,source,target,y\np,a,c,1\nq,b,a,0\n", "e.csv": EDGES},
        lambda f: read(f / "p.csv", edges=f / "e.csv", pairs=True),
    ),
}


def mutated(content, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        stop = start + rng.choice([0, 1, 1, 2, 8, len(content)])
        piece = rng.choice([rng.choice(PIECES), rng.choice(PIECES), content[start:stop] * 2, b""])
        content = content[:start] + piece + content[stop:]
    return content


def assert_consistent(data):
    graph = graph_of(data)
    assert graph.links.size == len(graph) and not graph.ids.has_nulls()
    assert (graph.links.indices < len(graph)).all()
    assert not graph.table.width or graph.table.height == len(graph)
    assert not graph.edge_table.width or graph.edge_table.height == graph.num_edges
    assert graph.matrix is None or graph.matrix.shape[0] == len(graph)


@pytest.mark.filterwarnings("ignore:Reading `.npy`")
@pytest.mark.parametrize("case", CASES)
def test_damage_gives_a_result_or_an_input_error(write, tmp_path, case):
    files, load = CASES[case]
    for name, content in files.items():
        write(name, content)
    load(tmp_path)
    rng, refusals = random.Random(case), 0
    for _ in range(ROUNDS):
        name = rng.choice(list(files))
        damaged = mutated(files[name], rng)
        write(name, damaged)
        try:
            result = load(tmp_path)
            if not case.startswith("split"):
                assert_consistent(result)
        except InputError as error:
            assert "\n" not in str(error), damaged
            refusals += 1
        except BaseException as error:
            error.add_note(f"{name} held {damaged!r}")
            raise
        write(name, files[name])
    assert refusals
