"""Time to load a large graph from CSV, beside polars reading the files and mapping the ids.

Run `python benchmarks/loading.py`. It exits with status 1 if a bound is missed.
"""

import argparse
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


def seconds(load: Callable[[Path, Path], object], paths: tuple[Path, Path]) -> float:
    start = time.perf_counter()
    load(*paths)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sizes = arguments.nodes // 10, arguments.nodes
        files = {size: write_files(Path(folder), size) for size in sizes}
        cases = [(load, size) for size in sizes for load in (with_polars, with_foveal)]
        # In turns, so that a busy spell on the machine slows every case alike.
        rounds = [
            [seconds(load, files[size]) for load, size in cases] for _ in range(arguments.repeats)
        ]
        medians = dict(zip(cases, np.median(rounds, axis=0), strict=True))

    print(f"{'nodes':>10} {'edges':>11} {'polars':>8} {'foveal':>8}   (median seconds)")
    for size in sizes:
        peer, own = medians[with_polars, size], medians[with_foveal, size]
        print(f"{size:>10,} {10 * size:>11,} {peer:>8.2f} {own:>8.2f}")
    over_polars = own / peer
    growth = own / medians[with_foveal, sizes[0]]
    print(f"{over_polars:.2f} times polars (at most {MOST_TIMES_POLARS})")
    print(
        f"{growth:.1f} times a tenth of the size (at most {MOST_TIMES_A_TENTH}; "
        f"polars takes {peer / medians[with_polars, sizes[0]]:.1f})"
    )
    return int(over_polars > MOST_TIMES_POLARS or growth > MOST_TIMES_A_TENTH)


if __name__ == "__main__":
    sys.exit(main())
