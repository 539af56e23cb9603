"""Foveal beside Chemprop and a forest. Chemprop is installed apart; name its program.

python benchmarks/molecule_peers.py speed --chemprop PROGRAM [--threads 2]
python benchmarks/molecule_peers.py scores SET FOLD --chemprop PROGRAM
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from rdkit import Chem, rdBase
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import roc_auc_score, root_mean_squared_error

DATA = Path(os.environ["FOVEAL_DATA"])
TARGETS = {
    "esol": "measured log solubility in mols per litre",
    "bbbp": "p_np",
    "bace": "Class",
    "tox21": "^(NR|SR)-.*$",
}


def molecules(name):
    table = pl.read_csv(next((DATA / "molecules" / name / "raw").glob("*.csv")), infer_schema=False)
    return table.with_columns(pl.col("smiles").str.strip_chars())


def labelled(name, fold):
    """Columns `smiles`, the targets and `split`, for the rows that parse."""
    parts = pl.read_csv(DATA / "splits" / f"{name}.csv")[fold].alias("split")
    table = molecules(name).select("smiles", pl.col(TARGETS[name]).cast(float), parts)
    return table.drop_nulls("split")


def score(name, test, predicted):
    """RMSE for ESOL; else the mean ROC AUC over the targets."""
    metric = root_mean_squared_error if name == "esol" else roc_auc_score
    pairs = zip(test.drop("smiles", "split").to_numpy().T, predicted.T, strict=True)
    return float(np.mean([metric(y[y == y], ours[y == y]) for y, ours in pairs]))


def timed(threads, *command):
    """The seconds that a whole process takes."""
    limits = {f"{pool}_THREADS": str(threads) for pool in ("OMP_NUM", "MKL_NUM", "POLARS_MAX")}
    start = time.perf_counter()
    subprocess.run(
        list(map(str, command)), env=os.environ | limits, check=True, capture_output=True
    )
    return time.perf_counter() - start


def fit_chemprop(name, table, folder, arguments):
    """Chemprop's defaults. Gives the test score and the seconds."""
    table.write_csv(folder / "data.csv")
    seconds = timed(
        arguments.threads, arguments.chemprop, "train", "-i", folder / "data.csv",
        "-o", folder / "chemprop", "-t", "regression" if name == "esol" else "classification",
        "--splits-column", "split", "--pytorch-seed", 0, "--accelerator", "cpu",
    )  # fmt: skip
    predicted = pl.read_csv(next(folder.rglob("test_predictions.csv"))).drop("smiles").to_numpy()
    return score(name, table.filter(split="test"), predicted), seconds


def fit_forest(name, table):
    """500 trees for each target, on 2,048 Morgan counts of radius 2."""
    morgan = GetMorganGenerator(radius=2, fpSize=2048)
    x = np.array(
        [morgan.GetCountFingerprintAsNumPy(Chem.MolFromSmiles(s)) for s in table["smiles"]]
    )
    train, test = (table["split"].to_numpy() == part for part in ("train", "test"))
    predicted = []
    for y in table.drop("smiles", "split").to_numpy().T:
        kind = RandomForestRegressor if name == "esol" else RandomForestClassifier
        forest = kind(500, random_state=0).fit(x[train & (y == y)], y[train & (y == y)])
        is_value = name == "esol"
        predicted.append(
            forest.predict(x[test]) if is_value else forest.predict_proba(x[test])[:, 1]
        )
    return score(name, table.filter(split="test"), np.column_stack(predicted))


def scores(folder, arguments):
    table = labelled(arguments.name, arguments.fold)
    print(f"Chemprop {fit_chemprop(arguments.name, table, folder, arguments)[0]:.4f}", flush=True)
    print(f"forest {fit_forest(arguments.name, table):.4f}")


def speed(folder, arguments):
    foveal, threads = (sys.executable, "-m", "foveal"), arguments.threads
    fit = (*foveal, "fit", "esol", "--method", "recurrent", "--force", "--out", folder / "foveal")
    timed(threads, *fit, "--epochs", 1)  # So that the kernels are compiled, as after a first use.
    print("| Job | Chemprop | recurrent | Chemprop's time over ours |\n|---|---|---|---|")
    for fold in ("fold_0", "fold_1", "fold_2"):
        their_error, theirs = fit_chemprop("esol", labelled("esol", fold), folder, arguments)
        ours = timed(threads, *fit, "--split", DATA / "splits" / "esol.csv", "--fold", fold)
        error = json.loads((folder / "foveal" / "metrics.json").read_text())["test"]["rmse"]
        print(
            f"| fit ESOL {fold} | RMSE {their_error:.3f} in {theirs:.1f} s "
            f"| RMSE {error:.3f} in {ours:.1f} s | {theirs / ours:.1f} |",
            flush=True,
        )
    hiv = molecules("hiv").select("smiles").head(10_100)
    hiv = hiv.filter([Chem.MolFromSmiles(text) is not None for text in hiv["smiles"]])
    hiv.head(10_000).write_csv(source := folder / "hiv.csv")
    out = folder / "out.csv"
    theirs = timed(
        threads, arguments.chemprop, "predict", "-i", source, "-o", out,
        "--model-paths", next(folder.rglob("best.pt")), "--accelerator", "cpu",
    )  # fmt: skip
    ours = timed(threads, *foveal, "predict", folder / "foveal", source, "--out", out)
    print(f"| predict 10,000 of HIV | {theirs:.1f} s | {ours:.1f} s | {theirs / ours:.1f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("speed", "scores"))
    parser.add_argument("name", nargs="?", choices=TARGETS, default="tox21")
    parser.add_argument("fold", nargs="?", default="fold_0")
    parser.add_argument("--chemprop", required=True)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, rdBase.BlockLogs():
        (speed if arguments.job == "speed" else scores)(Path(folder), arguments)


if __name__ == "__main__":
    main()
