"""What a report costs: time beside a default fit, and size as the data grows.

python benchmarks/report_cost.py [--data cora] [--runs 3]
"""

import argparse
import time

import numpy as np

import foveal
from foveal.reports.explanation import Contribution, Explanation
from foveal.reports.records import Answers, Mistake, Outcomes, Report
from foveal.reports.report import report_page

TASKS = ("binary", "multiclass", "multilabel", "regression")


def generated_explanation(rng, nodes, name=str, prediction="yes"):
    """A random tree of nodes around a centre, a fifth of them relays."""
    field = [Contribution(name(0), 0, None, 1.0)]
    for number in range(1, nodes):
        parent, relay = field[int(rng.integers(number) * rng.random())], rng.random() < 0.2
        amount = 0.0 if relay else float(rng.normal() / number**0.5)
        field.append(Contribution(name(number), parent.hop + 1, parent.id, amount, name(1), relay))
    other, columns = {name(2): 0.25}, {name(3): 0.5, name(4): -0.2}
    score = 0.5 + 0.25 + sum(one.contribution for one in field)
    probability = None if isinstance(prediction, float) else 0.9
    return Explanation(
        name(0), prediction, name(5), score, 0.5, tuple(field), other,
        columns=columns, probability=probability,
    )  # fmt: skip


def generated_outcomes(rng, task, rows, outputs, name=str):
    from foveal.training import metrics

    outputs = 2 if task == "binary" else outputs
    names = [name(number) for number in range(outputs)]
    if task in ("binary", "multiclass"):
        truth = rng.integers(outputs, size=rows)
    else:
        truth = rng.normal(size=(rows, outputs))
        truth = truth if task == "regression" else (truth > 0.5).astype(float)

    def answers(skill):
        if task == "regression":
            values = skill * truth + (1 - skill) * rng.normal(size=truth.shape)
            return Answers(values, values, metrics.of_values(values, truth))
        if task == "multiclass":
            said = np.where(rng.random(rows) < skill, truth, rng.integers(outputs, size=rows))
            return Answers(said, rng.random(rows), {"accuracy": float((said == truth).mean())})
        chances = 1 / (1 + np.exp(skill * (1 - 2 * truth) + rng.normal(size=truth.shape)))
        said = (chances > 0.5).astype(int)
        return Answers(said, chances, {"accuracy": float((said == truth).mean())})

    targets = names[:1] if truth.ndim == 1 else names
    return Outcomes(task, targets, names, truth, answers(0.8), answers(0.0), answers(0.5))


def generated_report(task, rows, outputs=5, many=3, name=str):
    """A report's records without a fit. `many` is the length of every list in them."""
    rng = np.random.default_rng(0)
    losses = (1 / np.arange(1, 10 * many + 1) + rng.random(10 * many) / 20).tolist()
    curve = {"title": name(0), "losses": losses, "merits": losses[::-1], "best_epoch": many}
    lines = [name(number) for number in range(many)]
    record = {
        "split": name(0), "rows": {"train": rows, "val": rows, "test": rows},
        "remarks": lines, "warnings": lines, "curves": [curve] * many,
    }  # fmt: skip
    truth, said = (1.5, 2.5) if task == "regression" else (name(1), name(2))
    one = generated_explanation(rng, 10 * many, name, said)
    settings = dict.fromkeys(lines, name(0))
    return Report(
        name(0), "node", "test", generated_outcomes(rng, task, rows, outputs, name), record,
        notes=lines, mistakes=[Mistake(one, truth)] * many, sample=[one], sizes={"node": rows},
        settings=settings, options=dict.fromkeys(lines, settings),
    )  # fmt: skip


def time_report(name, runs):
    """The first run also pays for imports and for compiling the templates, as `foveal fit` does."""
    from foveal.estimators.fitting import fit_model
    from foveal.estimators.settings import Settings

    data = foveal.read(name)
    for seed in range(runs):
        start = time.process_time()
        fitted = fit_model(data, Settings(seed=seed))
        middle = time.process_time()
        size = len(fitted.report.text().encode())
        fit, report = middle - start, time.process_time() - middle
        print(
            f"{name}, seed {seed}: fit {fit:.1f} s, report {report:.2f} s of CPU time "
            f"({report / fit:.1%}), {size / 1e3:.0f} kB"
        )


def measure_sizes():
    """With every list overfull and every name long, so that each page is as large as can be."""
    for task in TASKS:
        outputs = 1000 if task == "multiclass" else 8
        for rows in (1000, 1_000_000):
            report = generated_report(task, rows, outputs, 200, lambda n: f"{n}{'&' * 2000}")
            start = time.process_time()
            size = len(report_page(report).encode())
            spent = time.process_time() - start
            print(f"{task}, {rows:,} test rows: {size / 1e6:.2f} MB, drawn in {spent:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="cora")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    time_report(arguments.data, arguments.runs)
    measure_sizes()


if __name__ == "__main__":
    main()
