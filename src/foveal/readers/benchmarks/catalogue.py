"""The table of benchmark sets: where each lies, where it comes from, and how it is read."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse

from foveal.errors import InputError
from foveal.graph.data import graph_of, is_molecular
from foveal.graph.graph import Graph
from foveal.graph.graph_set import GraphSet
from foveal.readers.benchmarks import ppi
from foveal.readers.benchmarks.download import cache_folder, download
from foveal.readers.benchmarks.planetoid import read_planetoid
from foveal.readers.formats.musae import read_musae
from foveal.readers.formats.npz import read_npz
from foveal.readers.formats.tu import read_tu
from foveal.readers.molecules.assembly import molecule_set
from foveal.readers.molecules.columns import smiles_column
from foveal.readers.options import Options
from foveal.readers.tables.sources import read_table
from foveal.readers.tables.table import categories


@dataclass(frozen=True)
class Benchmark:
    folder: str
    """Below `FOVEAL_DATA` or the cache."""
    url: str
    """A zip file, or the address that the files lie under."""
    files: tuple[str, ...]
    nodes: int
    """The published count (of molecules, rows), which guards a download with no checksum."""
    read: Callable[[Path, bool], Graph | GraphSet]
    """Takes the folder, and whether edges are directed."""


def _planetoid(title: str, nodes: int) -> Benchmark:
    name = title.lower()
    parts = ("allx", "ally", "tx", "ty", "y", "graph", "test.index")
    return Benchmark(
        f"planetoid/{title}/raw",
        "https://github.com/kimiyoung/planetoid/raw/master/data",
        tuple(f"ind.{name}.{part}" for part in parts),
        nodes,
        lambda folder, directed: read_planetoid(folder, name, directed),
    )


def _musae(name: str, archive: str, stem: str, nodes: int, commonest: int | None) -> Benchmark:
    def read(folder: Path, directed: bool) -> Graph:
        graph = read_musae(folder / f"{stem}_target.csv", Options(directed=directed))
        # The other columns name the account; the published task does not use them.
        *others, label = graph.table
        table = graph.table.drop(label.name).with_columns(categories("label", label))
        matrix = sparse.csr_array(graph.matrix)
        if commonest:
            uses = np.bincount(matrix.indices, minlength=matrix.shape[1])
            matrix = matrix[:, np.sort(np.argsort(-uses, kind="stable")[:commonest])]
            matrix.sort_indices()
        ignore = tuple(column.name for column in others)
        origin = replace(graph.origin, targets=("label",), ignore=ignore, options={})
        return replace(graph, table=table, matrix=matrix, origin=origin)

    files = tuple(f"{stem}_{part}" for part in ("target.csv", "edges.csv", "features.json"))
    url = f"https://snap.stanford.edu/data/{archive}.zip"
    return Benchmark(f"musae/{name}", url, files, nodes, read)


def _heterophilous(name: str, nodes: int) -> Benchmark:
    return Benchmark(
        f"heterophilous/{name}/raw",
        "https://github.com/yandex-research/heterophilous-graphs/raw/main/data",
        (f"{name}.npz",),
        nodes,
        lambda folder, directed: read_npz(folder / f"{name}.npz", directed),
    )


def _tu(title: str, nodes: int, *parts: str) -> Benchmark:
    return Benchmark(
        f"tu/{title}/raw",
        f"https://www.chrsmrrs.com/graphkerneldatasets/{title}.zip",
        tuple(f"{title}_{part}.txt" for part in ("A", "graph_indicator", "graph_labels", *parts)),
        nodes,
        lambda folder, directed: read_tu(folder / f"{title}_A.txt", directed),
    )


def _molecules(name: str, file: str, rows: int, *targets: str) -> Benchmark:
    def read(folder: Path, directed: bool) -> GraphSet:
        # MoleculeNet's BACE calls the column `mol`.
        options = Options(smiles="mol", directed=directed, optional=frozenset(["smiles"]))
        table = read_table(folder / _unpacked_name(folder, file), "data")
        data = molecule_set(table, smiles_column(table, options) or "smiles", options)
        return replace(data, origin=replace(data.origin, targets=targets))

    url = "https://deepchemdata.s3-us-west-1.amazonaws.com/datasets"
    return Benchmark(f"molecules/{name}/raw", url, (file,), rows, read)


def _unpacked_name(folder: Path, file: str) -> str:
    return file if (folder / file).exists() else file.removesuffix(".gz")


_TOX21 = (
    *("NR-AR", "NR-AR-LBD", "NR-AhR", "NR-Aromatase", "NR-ER", "NR-ER-LBD", "NR-PPAR-gamma"),
    *("SR-ARE", "SR-ATAD5", "SR-HSE", "SR-MMP", "SR-p53"),
)

BENCHMARKS = {
    "cora": _planetoid("Cora", 2_708),
    "citeseer": _planetoid("CiteSeer", 3_327),
    "pubmed": _planetoid("PubMed", 19_717),
    "github": _musae("github", "git_web_ml", "musae_git", 37_700, commonest=600),
    "facebook": _musae("facebook", "facebook_large", "musae_facebook", 22_470, commonest=None),
    "ppi": Benchmark(
        "ppi/raw",
        "https://data.dgl.ai/dataset/ppi.zip",
        tuple(f"{a}_{b}" for a in ppi.PARTS for b in ("feats.npy", "labels.npy", "graph.json")),
        ppi.PUBLISHED_NODES,
        ppi.read_ppi,
    ),
    "minesweeper": _heterophilous("minesweeper", 10_000),
    "tolokers": _heterophilous("tolokers", 11_758),
    "actor": _heterophilous("actor", 7_600),
    "squirrel_filtered": _heterophilous("squirrel_filtered", 2_223),
    "chameleon_filtered": _heterophilous("chameleon_filtered", 890),
    "mutag": _tu("MUTAG", 3_371, "node_labels", "edge_labels"),
    "ptc_mr": _tu("PTC_MR", 4_915, "node_labels", "edge_labels"),
    "nci1": _tu("NCI1", 122_747, "node_labels"),
    "proteins": _tu("PROTEINS", 43_471, "node_labels", "node_attributes"),
    "dd": _tu("DD", 334_925, "node_labels"),
    "enzymes": _tu("ENZYMES", 19_580, "node_labels", "node_attributes"),
    "imdb-binary": _tu("IMDB-BINARY", 19_773),
    "esol": _molecules(
        "esol", "delaney-processed.csv", 1_128, "measured log solubility in mols per litre"
    ),
    "bbbp": _molecules("bbbp", "BBBP.csv", 2_050, "p_np"),
    "bace": _molecules("bace", "bace.csv", 1_513, "Class"),
    "tox21": _molecules("tox21", "tox21.csv.gz", 7_831, *_TOX21),
    "hiv": _molecules("hiv", "HIV.csv", 41_127, "HIV_active"),
}


def read_benchmark(name: str, directed: bool) -> Graph | GraphSet:
    """From the folder in `FOVEAL_DATA` if it holds the set, or else from the user's cache."""
    benchmark, root = BENCHMARKS[name], os.environ.get("FOVEAL_DATA")
    if root and (local := Path(root).expanduser() / benchmark.folder).is_dir():
        data = benchmark.read(local, directed)
    else:
        folder = cache_folder() / benchmark.folder
        if not all((folder / file).is_file() for file in benchmark.files):
            advice = (
                "check the connection, or set FOVEAL_DATA to a folder that holds "
                f"{benchmark.folder}" + (f" ({root} does not)" if root else "")
            )
            download(benchmark.url, benchmark.files, folder, advice)
        data = benchmark.read(folder, directed)
        # How many atoms can be read depends on RDKit's release, and the number of rows does not.
        count, what = (len(data), "rows") if is_molecular(data) else (len(graph_of(data)), "nodes")
        if count != benchmark.nodes:
            raise InputError(
                f"{folder}: holds {count:,} {what}, not the published "
                f"{benchmark.nodes:,}; delete the folder to download it again"
            )
    return replace(data, origin=replace(data.origin, name=name))
