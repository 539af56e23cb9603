"""Scores for whole graphs and molecules, on the folds in FOVEAL_DATA/splits. It resumes.

python benchmarks/graph_accuracy.py [SET]... [--method auto] [--folds N] [--runs runs.jsonl]
"""

import argparse
import os
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from runs import kept_or_run

import foveal
from foveal.estimators.evaluating import evaluate

SETS = {
    name.lower(): (f"{name}_splits.json", range(10), "accuracy")
    for name in ("MUTAG", "PTC_MR", "NCI1", "PROTEINS", "DD", "ENZYMES", "IMDB-BINARY")
} | {
    name: (f"{name}.csv", ("fold_0", "fold_1", "fold_2"), "rmse" if name == "esol" else "roc_auc")
    for name in ("esol", "bbbp", "bace", "tox21")
}
ALONE = ("recurrent", "kernel", "wl-oa")
read = cache(foveal.read)


def run(name, method, fold):
    (file, _, metric), data = SETS[name], read(name)
    estimator = foveal.GraphRegressor if metric == "rmse" else foveal.GraphClassifier
    split, start = Path(os.environ["FOVEAL_DATA"], "splits", file), time.process_time()
    fitted = estimator(method=method, threads=1).fit(data, split=split, fold=fold).fitted_
    result = {part: fitted.record[part][metric] for part in ("val", "test")}
    result |= {"seconds": time.process_time() - start, "remarks": fitted.record["remarks"]}
    if method == "auto":
        for one, member in zip(fitted.model.chosen, fitted.model.members, strict=True):
            if one["name"] in ALONE:
                result[one["name"]] = evaluate(replace(fitted, model=member), data).metrics[metric]
    return result


def cell(name, runs, key):
    if key not in runs[0]:
        return ""
    scores = np.array([one[key] for one in runs])
    if SETS[name][2] == "accuracy":
        return f"{100 * scores.mean():.1f} ± {100 * scores.std():.1f}"
    return f"{scores.mean():.3f} (" + ", ".join(f"{score:.3f}" for score in scores) + ")"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--method", default="auto")
    parser.add_argument("--folds", type=int, help="run only the first few")
    parser.add_argument("--runs", type=Path, default=Path("runs.jsonl"))
    arguments = parser.parse_args()
    method, keys = arguments.method, ("val", "test", *ALONE)
    print(f"| Data | Folds | {' | '.join(keys)} | CPU seconds |\n" + "|---" * 8 + "|")
    for name in arguments.sets:
        runs = [
            kept_or_run(arguments.runs, [name, method, fold], partial(run, name, method, fold))
            for fold in SETS[name][1][: arguments.folds]
        ]
        cells = " | ".join(cell(name, runs, key) for key in keys)
        seconds = np.mean([one["seconds"] for one in runs])
        print(f"| {name} | {len(runs)} | {cells} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
