"""Coverage and calibration error, for docs/confidence.md.

python benchmarks/confidence.py [SET]... [--method auto] [--threads 1]

One model is fitted on each set. Its calibration and test rows, which it never saw, are pooled and
dealt out again for each draw, in their original numbers.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

import foveal
from foveal.estimators.coverage import coverage_figures, misfits_of
from foveal.estimators.fitting import fit_prepared
from foveal.estimators.preparing import ask
from foveal.estimators.settings import Settings
from foveal.estimators.torch_state import using_threads
from foveal.training.calibration import Calibration
from foveal.training.conformal import Conformal
from foveal.training.progress import Progress

SETS = ("cora", "pubmed", "github", "esol")
LEVEL, DRAWS, SPLIT = 0.9, 20, "50/20/30"


def read(name):
    if name != "esol":
        return foveal.read(name)
    path = Path(os.environ["FOVEAL_DATA"], "molecules/esol/raw/delaney-processed.csv")
    return foveal.read(path, target="measured log solubility in mols per litre")


def measure(name, method):
    settings = Settings(method=method, coverage=LEVEL)
    question = ask(read(name), settings)
    prepared = question.prepare(question.divide(SPLIT, None, settings.seed), settings.seed)
    fitted = fit_prepared(prepared, settings, Progress())
    labels, count = fitted.labels, len(prepared.aside)

    rows = np.concatenate([prepared.aside, prepared.division.split.test])
    arranged, _ = fitted.arrange(prepared.data)
    scores, y = (
        fitted.model.predict(arranged.inputs, arranged.positions(rows)),
        prepared.answers[rows],
    )
    expected, rng, draws = labels.expected(scores), np.random.default_rng(0), []
    for _ in range(DRAWS):
        calibration, test = np.split(rng.permutation(len(rows)), [count])
        conformal = Conformal(misfits_of(labels, expected[calibration], y[calibration]))
        draws.append(
            [*coverage_figures(labels, conformal, LEVEL, expected[test], y[test]).values()]
        )
    coverage, size = np.array(draws).T

    errors = ["", ""]
    if labels.targets.task != "regression":
        raw = replace(labels, calibration=Calibration())
        before = raw.metrics(raw.expected(scores[count:]), y[count:])
        errors = [f"{one['calibration_error']:.3f}" for one in (before, fitted.record["test"])]
    headline, value = next(iter(fitted.record["test"].items()))
    return [
        name,
        method,
        f"{headline} {value:.3f}",
        str(count),
        f"{100 * coverage.mean():.1f} ± {100 * coverage.std():.1f}",
        f"{size.mean():.2f}",
        *errors,
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS, help=", ".join(SETS))
    parser.add_argument("--method", default="auto")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    print(
        "| Data | Method | Test | Calibration rows | Coverage, % | Set size or width "
        "| Calibration error, before | After |\n" + "|---" * 8 + "|"
    )
    with using_threads(arguments.threads):
        for name in arguments.sets:
            print(f"| {' | '.join(measure(name, arguments.method))} |", flush=True)


if __name__ == "__main__":
    main()
