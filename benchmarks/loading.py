"""Time to load a large graph from CSV, beside polars reading the files and mapping the ids.

Run `python benchmarks/loading.py`. It exits with status 1 if a bound is missed. The bounds
are on a process's first load, which is what a command pays; imports are not timed. The second load
is shown too: there the small graph finds its memory already mapped, and the large one does not.
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from foveal import read

MOST_TIMES_POLARS = 3
MOST_TIMES_A_TENTH = 12


def write_files(folder: Path, nodes: int) -> tuple[Path, Path]:
    """Nodes with text ids and three columns, and ten random edges a node."""
    rng = np.random.default_rng(0)
    ids = "account-" + pl.Series(rng.permutation(nodes)).cast(pl.String).str.zfill(8)
    columns = {
        "id": ids,
        "balance": rng.normal(1000, 300, nodes).round(2),
        "country": rng.choice(["DE", "FR", "NA", "US"], nodes),
        "label": rng.integers(2, size=nodes),
    }
    ends = {name: ids[rng.integers(nodes, size=10 * nodes)] for name in ("source", "target")}
    paths = folder / f"nodes-{nodes}.csv", folder / f"edges-{nodes}.csv"
    pl.DataFrame(columns).write_csv(paths[0])
    pl.DataFrame(ends).write_csv(paths[1])
    return paths


def with_polars(nodes: Path, edges: Path) -> pl.DataFrame:
    numbers = pl.read_csv(nodes).select("id").with_row_index()
    return (
        pl.read_csv(edges)
        .join(numbers, left_on="source", right_on="id", how="left")
        .join(numbers, left_on="target", right_on="id", how="left")
    )


def with_foveal(nodes: Path, edges: Path) -> object:
    return read(nodes, edges=edges)


def seconds_twice(load: Callable[[Path, Path], object], paths: tuple[Path, Path]) -> list[float]:
    times = []
    for _ in range(2):
        start = time.perf_counter()
        load(*paths)
        times.append(time.perf_counter() - start)
    return times


def in_new_process(load: Callable[[Path, Path], object], paths: tuple[Path, Path]) -> list[float]:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(seconds_twice, (load, paths))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    sizes, loads = (arguments.nodes // 10, arguments.nodes), (with_polars, with_foveal)
    with tempfile.TemporaryDirectory() as folder:
        files = [write_files(Path(folder), size) for size in sizes]
        # In turns, so that a busy spell on the machine slows every case alike.
        rounds = [
            [[in_new_process(load, paths) for load in loads] for paths in files]
            for _ in range(arguments.repeats)
        ]
    first, second = np.median(rounds, axis=0).transpose(2, 0, 1)

    for title, medians in (("First load", first), ("Second load", second)):
        print(f"{title} in a process, median seconds")
        for size, (peer, own) in zip(sizes, medians, strict=True):
            print(
                f"  {size:>9,} nodes: polars {peer:.2f}, foveal {own:.2f} ({own / peer:.2f} times)"
            )
        print("  growth: polars {:.1f} times, foveal {:.1f} times".format(*medians[1] / medians[0]))
    (_, tenth), (peer, own) = first
    met = own <= MOST_TIMES_POLARS * peer and own <= MOST_TIMES_A_TENTH * tenth
    print(
        f"First load within {MOST_TIMES_POLARS} times polars and {MOST_TIMES_A_TENTH} times "
        f"a tenth of the size: {'yes' if met else 'no'}"
    )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
