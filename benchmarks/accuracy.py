"""The scores in docs/results.md. Each finished run is kept, so a suite resumes.

python benchmarks/accuracy.py SUITE... [--only TEXT] [--threads 1] [--runs runs.jsonl]
"""

import argparse
import time
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from ablations import ABLATIONS
from generated import GENERATED
from runs import kept_or_run

import foveal
from foveal.graph.perturbations import false_links, noise_nodes, stretched

NOISE = {
    "noise nodes": (noise_nodes, 2),
    "stretched": (stretched, 2),
    "false links": (false_links, 1),
}
METRICS = {"minesweeper": "roc_auc", "tolokers": "roc_auc", "ppi": "micro_f1", "links": "roc_auc"}
OWN_FOLDS = ("minesweeper", "tolokers", "squirrel_filtered", "chameleon_filtered")
BASELINES = (
    "mlp",
    "gcn",
    "sage",
    "gat",
    "gin",
    "mixhop",
    "pagerank-field",
    "label-spreading",
    "trees",
)
read = cache(foveal.read)


class Case(NamedTuple):
    """`data` is a set's name, with what is done to it after a comma."""

    data: str
    label: str
    seeds: int
    options: dict
    patch: object = nullcontext


def plain(data, method, seeds, **options):
    return Case(data, method, seeds, {"method": method, **options})


REPAIRS = {
    "state-aware head": {"head": "state-aware"},
    "discounted shaping": {"shaping": "discounted"},
    "both repairs": {"head": "state-aware", "shaping": "discounted"},
}
SUITES = {
    "repairs": [
        plain("cora", "grarf", 3),
        *(
            Case("cora", f"grarf, {n}", 3, {"method": "grarf", "config": c})
            for n, c in REPAIRS.items()
        ),
    ],
    "auto": [
        *(plain(name, "auto", 5) for name in ("cora", "citeseer")),
        *(plain(name, "auto", 3) for name in ("cora, links", "pubmed", "github", *OWN_FOLDS)),
        plain("ppi", "auto", 1, effort="high"),
    ],
    "baselines": [
        case
        for name, seeds in (("cora", 3), ("pubmed", 1))
        for case in (
            *(plain(name, method, seeds) for method in (*BASELINES, "field", "recurrent")),
            Case(
                name,
                "trees, table alone",
                seeds,
                {"method": "trees", "config": {"neighbours": False}},
            ),
        )
    ],
    "noise": [
        plain(name, method, 3)
        for name in ("cora", *(f"cora, {noise}" for noise in NOISE))
        for method in ("field", "pagerank-field", "gcn")
    ],
    "ablations": [
        Case(name, label, 3, {"method": "field", "config": config}, patch)
        for label, (config, patch) in ABLATIONS.items()
        for name in ("cora", "cora, stretched", "cora, false links", "squirrel_filtered")
    ],
    "generated": [
        Case(name, label, 3, {"method": "field"}, ABLATIONS[label][1])
        for label in ("field", "no mixing of classes")
        for name in GENERATED
    ],
}


def run(case, seed, threads):
    name, _, change = case.data.partition(", ")
    data = GENERATED[name](np.random.default_rng(seed)) if name in GENERATED else read(name)
    estimator, split = foveal.NodeClassifier, {"split": "50/20/30"}
    if change in NOISE:
        perturb, amount = NOISE[change]
        data = perturb(data, amount, np.random.default_rng(seed))
    elif change == "links":
        estimator, split = foveal.LinkPredictor, {"split": "85/5/10"}
    elif name in (*OWN_FOLDS, "ppi"):
        split = {"fold": list(data.origin.folds)[seed]}
    start = time.process_time()
    with case.patch():
        record = estimator(seed=seed, threads=threads, **case.options).fit(data, **split).metrics_
    metric = METRICS.get(change or name, "accuracy")
    scores = {part: 100 * record[part][metric] for part in ("val", "test")}
    return scores | {"seconds": time.process_time() - start, "remarks": record["remarks"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--only", default="", help="run the cases whose data and label hold this")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--runs", type=Path, default=Path("runs.jsonl"))
    arguments = parser.parse_args()
    print("| Data | Method | Runs | Validation | Test | CPU seconds |\n|---|---|---|---|---|---|")
    for case in (case for suite in arguments.suites for case in SUITES[suite]):
        if arguments.only in f"{case.data} {case.label}":
            runs = [
                kept_or_run(
                    arguments.runs,
                    [case.data, case.label, seed],
                    partial(run, case, seed, arguments.threads),
                )
                for seed in range(case.seeds)
            ]
            val, test, seconds = (
                np.array([r[k] for r in runs]) for k in ("val", "test", "seconds")
            )
            cells = (
                f"{val.mean():.1f}",
                f"{test.mean():.1f} ± {test.std():.1f}",
                f"{seconds.mean():.0f}",
            )
            print(
                f"| {case.data} | {case.label} | {case.seeds} | {' | '.join(cells)} |", flush=True
            )


if __name__ == "__main__":
    main()
