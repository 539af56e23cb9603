"""The peak memory of `foveal predict` on a small file of molecules and on a large one.

python benchmarks/streaming.py [--rows 1000000]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice, product
from pathlib import Path

FOVEAL = (sys.executable, "-m", "foveal")


def peak_megabytes(*command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        model, source, out = (Path(folder, name) for name in ("model", "in.csv", "out.csv"))
        peak_megabytes(*FOVEAL, "fit", "esol", "--method=recurrent", "--epochs=1", "--out", model)
        # Chains of three atoms keep the run short.
        chains = ["".join(atoms) for atoms in product("CNOS", repeat=3)]
        for rows in (20_000, parser.parse_args().rows):
            source.write_text("\n".join(["smiles", *islice(cycle(chains), rows)]))
            start = time.perf_counter()
            peak = peak_megabytes(*FOVEAL, "predict", model, source, "--out", out)
            print(f"{rows:,} rows: {peak:.0f} MB, {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
