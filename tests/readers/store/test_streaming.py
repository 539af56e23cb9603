"""A store holds what its sources do, and is refused for what they are refused for."""

import gzip
import os
import random

import networkx as nx
import numpy as np
import polars as pl
import pytest
from readers.store.likeness import assert_alike, both, same_error
from scipy import sparse

from foveal import InputError, read
from foveal.readers.store import prepare
from foveal.readers.store.pieces import table_pieces
from foveal.readers.tables import cells

NODES, EDGES = 400, 900


def frames(seed=0, name="account-number-{}".format):
    rng = np.random.default_rng(seed)
    ids = np.array([name(number) for number in rng.permutation(NODES)])
    nodes = pl.DataFrame(
        {
            "id": ids,
            "size": rng.normal(size=NODES),
            "count": rng.integers(0, 50, NODES),
            "note": rng.choice(['a "b", c', "two\nlines", "plain", "é"], NODES),
            "label": pl.Series(rng.choice(["0", "1", ""], NODES)).replace("", None),
        }
    )
    # Cubed, so that there are hubs, repeats and loops.
    ends = ids[(rng.random((2, EDGES)) ** 3 * NODES).astype(int)]
    return nodes, pl.DataFrame(
        {"source": ends[0], "target": ends[1], "w": rng.integers(3, size=EDGES)}
    )


def lines_of(frame, **options):
    return frame.drop("note", strict=False).write_csv(**options).splitlines()


def text_of(lines):
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("columns", [2, 3])
@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_tables(tmp_path, directed, columns, form):
    nodes, edges = frames(name=int) if form == "parquet" else frames()
    paths = tmp_path / f"n.{form}", tmp_path / f"e.{form}"
    for frame, path in zip((nodes, edges[:, :columns]), paths, strict=True):
        getattr(frame, f"write_{form}")(path)
        assert len(list(table_pieces(path, "nodes"))) > 5
    graph = both(tmp_path, paths[0], edges=paths[1], directed=directed, target="label")
    assert graph.origin.counts["duplicate_edges"] and graph.origin.counts["self_loops"]
    assert (graph.listings is not None) == (columns == 3)
    assert graph.table.dtypes[0] == pl.Float64 and graph.table.dtypes[1].is_integer()


def _framed(lines):
    middle = [*lines[1:300], "", lines[0], *lines[300:350], lines[0], *lines[350:]]
    return text_of(["Export", "", lines[0], "---,---", *middle, "Total,1", *[","] * 500])


FORMS = {
    "framed": _framed,
    "windows": lambda lines: ("\ufeff" + "\r\n".join(lines)).encode(),
    "returns": lambda lines: "\r".join(lines),
    "gzip": lambda lines: gzip.compress(text_of(lines).encode()),
    "utf-16": lambda lines: text_of(lines).encode("utf-16"),
    "cp1252": lambda lines: text_of([*lines[:-1], lines[-1] + "é"]).encode("cp1252"),
    "semicolons": lambda lines: text_of(lines).replace(",", ";").replace(".", ","),
    "short rows": lambda lines: text_of(
        [line.rsplit(",", 1)[0] if n % 90 == 89 else line for n, line in enumerate(lines)]
    ),
    "stray quotes": lambda lines: text_of([*lines[:250], lines[250] + '5" disk', *lines[251:]]),
    "blank lines": lambda lines: "\n\n".join(lines),
    "fenced": lambda lines: text_of(["```", *lines, "```"]),
    "unnamed": lambda lines: text_of([line + "," for line in lines[:-1]] + [lines[-1] + ",x"]),
}


@pytest.mark.parametrize("form", FORMS)
def test_untidy_text(tmp_path, write, form):
    nodes, edges = (FORMS[form](lines_of(frame)) for frame in frames())
    both(tmp_path, write("n.csv", nodes), edges=write("e.csv", edges))


def test_counts_add_up_whatever_the_file_is_called(tmp_path, write):
    edges = write("read as empty: 7.csv", FORMS["short rows"](lines_of(frames()[1])))
    notes = both(tmp_path, edges).origin.notes
    assert any(note.endswith("are read as empty: 10 (first, row 90).") for note in notes)


def test_the_decimal_mark_is_judged_on_the_same_sample(tmp_path, write, monkeypatch):
    monkeypatch.setattr(cells, "_SAMPLED_CELLS", 50)
    marks = []
    for row in (320, 321):
        lines = ["id;x", *(f"{n};{'1,5' if n == row else 7}" for n in range(500))]
        graph = both(tmp_path, write("n.csv", text_of(lines)), edges=write("e.csv", "u,v\n1,2\n"))
        marks.append(graph.origin.decimal_comma)
    assert marks == [True, None]


@pytest.mark.parametrize("form", ["snap", "headerless", "triples", "named", "dicts"])
def test_an_edge_list_alone(tmp_path, write, form):
    rows = frames(name=int)[1].rows()
    text = {
        "snap": "# a graph\n" + "".join(f"{a}\t{b}\n" + "# so\n" * (w == 2) for a, b, w in rows),
        "headerless": "".join(f"{a},{b},{w}.5\n" for a, b, w in rows),
        "triples": "".join(f"n{a} knows{w} n{b}\n" for a, b, w in rows),
        "named": "parent,child\n" + "".join(f"n{a},{b if w else f'n{b}'}\n" for a, b, w in rows),
        "dicts": "".join(f"{a} {b} {{'w': {w}}}\n" for a, b, w in rows),
    }[form]
    graph = both(tmp_path, write("e.txt", text))
    if form == "snap":
        assert graph.stored.bare.links is graph.links
        assert not list((tmp_path / "store").glob("ordered*"))


@pytest.mark.parametrize("choice", ["drop", "add"])
@pytest.mark.parametrize("kinds", [1, 2])
def test_several_tables_and_unknown_nodes(tmp_path, write, choice, kinds):
    nodes, edges = frames()
    edges[500:].rename({"w": "W"}).with_columns(at=pl.date(2024, 1, 2)).write_parquet(
        tmp_path / "e.parquet"
    )
    others = [write("shops.csv", nodes[300:350].select("id", rank="count").write_csv())]
    graph = both(
        tmp_path,
        write("n.csv", nodes[10:300].write_csv()),
        nodes=others[: kinds - 1],
        edges=[write("e.csv", edges[:500].write_csv()), tmp_path / "e.parquet", edges[:9, :2]],
        unknown_nodes=choice,
    )
    assert graph.origin.counts["dropped_edges" if choice == "drop" else "added_nodes"] > 40


def test_folders_of_parts(tmp_path, write):
    nodes, edges = frames()
    nodes.drop_nulls().write_parquet(tmp_path / "n", partition_by="label")
    for number, part in enumerate(edges.iter_slices(400)):
        write(f"e/part-{number}.csv", part.write_csv().rstrip())
    both(tmp_path, tmp_path / "n", edges=tmp_path / "e", unknown_nodes="add")


@pytest.mark.parametrize("column", ["id", "version"])
def test_ids_that_look_like_numbers_keep_their_text(tmp_path, write, column):
    nodes, edges = frames(name="1.{}".format)
    graph = both(
        tmp_path,
        write("n.csv", nodes.rename({"id": column}).write_csv()),
        edges=write("e.csv", edges.write_csv()),
    )
    assert {"1.1", "1.10"} <= set(graph.ids)


@pytest.mark.parametrize("form", ["npy", "npz", "json"])
def test_features(tmp_path, write, form):
    nodes, edges = frames()
    values = np.asfortranarray(np.random.default_rng(0).normal(size=(NODES, 3)))
    np.save(tmp_path / "x.npy", values)
    sparse.save_npz(tmp_path / "x.npz", sparse.csr_array(values.clip(0)))
    write("x.json", '{"account-number-7": [0, 5]}')
    both(tmp_path, nodes, edges=edges, features=tmp_path / f"x.{form}")


def test_sources_that_do_not_stream(tmp_path):
    nx.write_graphml(nx.karate_club_graph(), tmp_path / "club.graphml")
    club = both(tmp_path, tmp_path / "club.graphml", target="club", ignore="weight")
    assert_alike(prepare(club, tmp_path / "copy"), club)
    masks = {
        f"{part}_masks": np.eye(3, dtype=bool)[[n]]
        for n, part in enumerate(("train", "val", "test"))
    }
    np.savez(
        tmp_path / "g.npz", edges=[[0, 1]], node_features=np.eye(3), node_labels=[0, 1, 0], **masks
    )
    assert both(tmp_path, tmp_path / "g.npz").origin.folds["0"].test.tolist() == [2]


def test_typed_columns_and_no_edges(tmp_path):
    nodes = pl.DataFrame(
        {
            "id": ["b", "a"],
            "level": pl.Series(["x", "y"], dtype=pl.Enum(["y", "x"])),
            "code": pl.Series(["1", "2"], dtype=pl.Categorical),
            "vector": [[1.0, 2.0], None],
            "record": [{"a": "x"}, {"a": None}],
            "nothing": [None, None],
        }
    )
    both(tmp_path, nodes, edges=frames()[1][:0], directed=True)


def test_the_digest_owes_nothing_to_the_pieces(tmp_path, write, monkeypatch):
    nodes, edges = (write(f"{n}.csv", frame.write_csv()) for n, frame in enumerate(frames()))
    first = prepare(nodes, tmp_path / "a", edges=edges).digest
    monkeypatch.undo()
    assert prepare(nodes, tmp_path / "b", edges=edges).digest == first
    nodes.write_text(nodes.read_text().replace("plain", "plane", 1))
    assert prepare(nodes, tmp_path / "c", edges=edges).digest != first


FAULTS = {
    "repeated id": (0, lambda line: "account-number-5," + line.split(",", 1)[1], "is in rows"),
    "empty id": (0, lambda line: "," + line.split(",", 1)[1], "row 351: column 'id' is empty"),
    "long row": (0, lambda line: line + ",x", "row 351: 5 fields"),
    "nul": (1, lambda line: line + "\0", "line 351: holds a NUL"),
    "open quote": (1, lambda line: '"' + line, "never closed"),
    "empty end": (1, lambda line: "," + line.split(",", 1)[1], "row 351: column 'source'"),
    "unknown ends": (1, lambda line: text_of(["x" + line] * 150), "row 351: 150 of 1,049 edges"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_errors_name_the_true_row(tmp_path, write, fault):
    which, spoil, expected = FAULTS[fault]
    tables = [lines_of(frame) for frame in frames()]
    tables[which][350] = spoil(tables[which][350])
    nodes, edges = (write(f"{n}.csv", text_of(lines)) for n, lines in enumerate(tables))
    assert expected in same_error(tmp_path, nodes, edges=edges)


def test_other_errors(tmp_path, write):
    nodes, edges = frames()
    values = np.zeros((NODES, 2))
    values[333] = np.nan
    for matrix, expected in [(values, "row 333"), (values[:9], "9 rows"), (values[0, 0], "matrix")]:
        np.save(tmp_path / "x.npy", matrix)
        assert expected in same_error(tmp_path, nodes, edges=edges, features=tmp_path / "x.npy")
    uneven = write("e.txt", "# c\n" + "1 2\n" * 700 + "1 2 3\n")
    assert "row 702: 3 fields, but row 2 has 2" in same_error(tmp_path, uneven)
    assert "no rows" in same_error(tmp_path, write("n.csv", "id,x\n"), edges=edges)
    assert "no rows" in same_error(tmp_path, write("e.csv", "source,target\n"))
    assert "did you mean" in same_error(tmp_path, nodes, edges=edges, target="lable")


def test_only_one_graph_is_stored(tmp_path, write):
    edges = write("e.csv", "graph,source,target\ng,0,0\n")
    sets = {"nodes": write("n.csv", "graph,id\ng,0\n"), "edges": edges}
    for data, options, held in [
        (write("m.csv", "smiles,y\nCCO,1\n"), {}, "molecules"),
        (pl.DataFrame({"smiles": ["CCO"]}), {}, "molecules"),
        (edges, {"pairs": True, "edges": edges}, "pairs"),
        (write("g.csv", "graph,y\ng,1\n"), sets, "a set of graphs"),
        (read(tmp_path / "g.csv", **sets), {}, "a set of graphs"),
    ]:
        with pytest.raises(InputError, match=f"holds {held}, and a store holds the nodes of one"):
            prepare(data, tmp_path / "store", **options)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("FOVEAL_MUTATIONS", "8"))))
def test_damaged_tables_fare_as_in_the_ordinary_reader(tmp_path, write, seed):
    rng = random.Random(seed)
    texts = [frame.write_csv() for frame in frames()]
    for _ in range(2):
        which = seed % 2
        place = rng.randrange(len(texts[which]))
        piece = rng.choice([*'\n\r ,;"#.0', "", "\n\n", '""', "NA", ' "'])
        texts[which] = texts[which][:place] + piece + texts[which][place + rng.randrange(3) :]
    nodes, edges = write("n.csv", texts[0]), write("e.csv", texts[1])
    try:
        read(nodes, edges=edges, unknown_nodes="drop")
    except InputError:
        with pytest.raises(InputError):
            prepare(nodes, tmp_path / "store", edges=edges, unknown_nodes="drop")
    else:
        both(tmp_path, nodes, edges=edges, unknown_nodes="drop")
