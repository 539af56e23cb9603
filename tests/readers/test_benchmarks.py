"""Benchmark sets: their counts, and downloads from a server that the test starts."""

import hashlib
import os
import pickle
import subprocess
import sys
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from foveal import InputError, read
from foveal.graph.data import graph_of
from foveal.readers.benchmarks import download
from foveal.readers.benchmarks.catalogue import BENCHMARKS

DATA = os.environ.get("FOVEAL_DATA")
# Items, nodes, distinct edges, width of the matrix.
COUNTS = {
    "cora": (2_708, 2_708, 5_278, 1_433),
    "citeseer": (3_327, 3_327, 4_552, 3_703),
    "pubmed": (19_717, 19_717, 44_324, 500),
    "github": (37_700, 37_700, 289_003, 600),
    "facebook": (22_470, 22_470, 171_002, 4_714),
    "minesweeper": (10_000, 10_000, 39_402, 7),
    "tolokers": (11_758, 11_758, 519_000, 10),
    "actor": (7_600, 7_600, 26_659, 932),
    "squirrel_filtered": (2_223, 2_223, 46_998, 2_089),
    "chameleon_filtered": (890, 890, 8_854, 2_325),
    "mutag": (188, 3_371, 3_721, None),
    "ptc_mr": (344, 4_915, 5_054, None),
    "nci1": (4_110, 122_747, 132_753, None),
    "proteins": (1_113, 43_471, 81_044, None),
    "dd": (1_178, 334_925, 843_046, None),
    "enzymes": (600, 19_580, 37_282, None),
    "imdb-binary": (1_000, 19_773, 96_531, None),
}
TINY = {
    "MUTAG_A.txt": b"1, 2\n",
    "MUTAG_graph_indicator.txt": b"1\n1\n2\n",
    "MUTAG_graph_labels.txt": b"1\n0\n",
}


def local(folder):
    if not DATA or not (Path(DATA) / folder).is_dir():
        pytest.skip(f"needs {folder} in FOVEAL_DATA")
    return Path(DATA) / folder


@pytest.mark.parametrize("name", COUNTS)
def test_counts(name):
    local(BENCHMARKS[name].folder)
    data = read(name.upper())
    graph = graph_of(data)
    width = None if graph.matrix is None else graph.matrix.shape[1]
    assert (len(data), len(graph), graph.num_edges, width) == COUNTS[name]
    assert data.origin.targets == ("label",)


def test_ppi():
    folder = local(BENCHMARKS["ppi"].folder)
    graph = read("ppi")
    parts = [np.load(folder / f"{part}_graph_id.npy") for part in ("train", "valid", "test")]
    tissues = np.concatenate(parts)
    assert (len(graph), len(set(tissues)), len(graph.origin.targets)) == (len(tissues), 24, 121)
    assert (tissues[graph.links.rows] == tissues[graph.links.indices]).all()
    assert [len(rows) for rows in graph.origin.folds["public"]] == [len(part) for part in parts]


def test_both_forms_of_cora_agree():
    def profile(graph):
        degrees, words = graph.neighbours[0].degrees, graph.matrix.sum(axis=1)
        class_sizes = (
            graph.table["label"]
            .to_frame()
            .with_columns(n=1)
            .select(pl.col("n").sum().over("label"))["n"]
        )
        return sorted(zip(degrees.tolist(), words.tolist(), class_sizes, strict=True))

    local(BENCHMARKS["cora"].folder)
    assert profile(read("cora")) == profile(read(local("linqs/cora")))


def test_facebook_from_its_three_files():
    stem = local("musae/facebook") / "musae_facebook"
    graph = read(f"{stem}_target.csv", edges=f"{stem}_edges.csv", features=f"{stem}_features.json")
    assert (graph.num_edges, graph.matrix.shape) == (171_002, (22_470, 4_714))


def test_reading_a_benchmark_does_not_import_torch(write, tmp_path):
    for name, content in TINY.items():
        write(f"tu/MUTAG/raw/{name}", content)
    code = "import sys, foveal; foveal.read('mutag'); assert 'torch' not in sys.modules"
    environment = {**os.environ, "FOVEAL_DATA": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)


def test_a_changed_pickle_is_not_opened(write, tmp_path, monkeypatch):
    for name in BENCHMARKS["cora"].files:
        write(f"planetoid/Cora/raw/{name}", pickle.dumps([1]))
    index = write("planetoid/Cora/raw/ind.cora.test.index", "1\n").read_bytes()
    monkeypatch.setitem(download.checksums(), "ind.cora.test.index", sha256(index))
    monkeypatch.setenv("FOVEAL_DATA", str(tmp_path))
    monkeypatch.setattr(pickle, "loads", lambda *_, **__: pytest.fail("unpickled"))
    with pytest.raises(InputError, match=r"checksum of ind\.cora\.allx"):
        read("cora")


def test_an_existing_path_wins_over_a_name(write, tmp_path, monkeypatch):
    write("cora", "1 2\n")
    monkeypatch.chdir(tmp_path)
    assert len(read("cora")) == 2
    with pytest.raises(InputError, match="did you mean 'citeseer'"):
        read("citeser")


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
def served(write, tmp_path, monkeypatch):
    """Make a tiny set on a local server the benchmark `mutag`; give a way to choose its form."""
    with zipfile.ZipFile(write("site/set.zip", b""), "w") as archive:
        archive.writestr("../../escaped.txt", "")
        for name, content in TINY.items():
            archive.writestr(f"MUTAG/{name}", content)
            write(f"site/files/{name}", content)
            monkeypatch.setitem(download.checksums(), name, sha256(content))
    server = HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.delenv("FOVEAL_DATA", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def at(place, nodes=3):
        url = f"http://127.0.0.1:{server.server_port}/{place}"
        tiny = replace(BENCHMARKS["mutag"], url=url, files=tuple(TINY), nodes=nodes)
        monkeypatch.setitem(BENCHMARKS, "mutag", tiny)
        return server

    yield at
    stop(server)


def stop(server):
    server.shutdown()
    server.server_close()


def cached(tmp_path):
    return sorted(path.name for path in (tmp_path / "cache").rglob("*") if path.is_file())


@pytest.mark.parametrize("place", ["set.zip", "files"])
def test_a_download_is_kept_for_next_time(served, tmp_path, place):
    server = served(place)
    assert len(read("mutag")) == 2
    stop(server)
    assert len(read("mutag")) == 2
    assert cached(tmp_path) == sorted(TINY)


def test_a_wrong_checksum_leaves_nothing(served, write, tmp_path):
    served("files")
    write("site/files/MUTAG_graph_labels.txt", "0\n0\n")
    with pytest.raises(InputError, match="checksum of MUTAG_graph_labels"):
        read("mutag")
    assert cached(tmp_path) == []


def test_a_download_must_have_the_published_size(served):
    served("set.zip", nodes=4)
    with pytest.raises(InputError, match="3 nodes, not the published 4"):
        read("mutag")


def test_offline(served):
    stop(served("set.zip"))
    with pytest.raises(InputError, match=r"cannot be downloaded .* set FOVEAL_DATA"):
        read("mutag")
