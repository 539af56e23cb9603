"""`foveal compare`."""

import json
from typing import Annotated, Any

import typer
from typer import Option

from foveal.cli.cluster_option import Cluster
from foveal.cli.data_options import DataOptions, with_data_options
from foveal.cli.shared import AsJson, figure, score_name
from foveal.cli.training_options import TrainingOptions, with_training_options
from foveal.cluster.devices import check_device
from foveal.errors import InputError, printable

_SEEDS = 3


@with_data_options
@with_training_options
def compare(
    *,
    data: DataOptions,
    method: Annotated[
        list[str] | None,
        Option(help="A method to compare; may repeat. By default, auto and the baselines."),
    ] = None,
    seeds: Annotated[
        int | None, Option(min=1, metavar="N", help="Runs, each with the next seed; 3 by default.")
    ] = None,
    cv: Annotated[int | None, Option(metavar="N", help="N folds in place of seeds.")] = None,
    metric: Annotated[
        str | None, Option(help="The score to show; else ROC AUC, accuracy or RMSE.")
    ] = None,
    training: TrainingOptions,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Score Foveal and the baselines on the same splits of DATA."""
    if cv is not None and (seeds or training.fold):
        raise InputError("--cv chooses the splits itself; leave out --seeds and --fold")
    check_device(training.device, cluster)
    items = data.read()

    from foveal.cluster.session import connected
    from foveal.estimators.preparing import ask
    from foveal.estimators.torch_state import using_threads
    from foveal.studies.compare import compare as run
    from foveal.training.progress import Progress

    question, first = ask(items, training.settings(cv=cv)), training.seed
    if cv is None:
        numbers = range(first, first + (seeds or _SEEDS))
        splits = [(question.divide(training.split, training.fold, seed), seed) for seed in numbers]
    else:
        splits = [(division, first) for division in question.folds(training.split, cv)]
    with using_threads(training.threads), connected(cluster, training.threads):
        result = run(question, splits, method or (), metric, Progress(visible=True), cluster)
    typer.echo(json.dumps(result) if as_json else "\n".join(map(printable, _table(result))))


def _table(result: dict[str, Any]) -> list[str]:
    name, count = score_name(result["metric"]), len(result["splits"])
    sign = -1 if result["higher_is_better"] else 1
    scored = [row for row in result["methods"] if "error" not in row]

    def with_spread(mean: str, spread: float) -> str:
        return f"{mean} ± {figure(spread, 2)}" if count > 1 else mean

    rows = [["method", name, f"against {result['reference']}", "seconds", "weights"]]
    for row in sorted(scored, key=lambda row: sign * row["score"]):
        gap = with_spread(figure(row["difference"], 3, "+"), row["difference_spread"])
        rows.append(
            [
                row["method"],
                with_spread(figure(row["score"]), row["spread"]),
                "" if row["method"] == result["reference"] else gap,
                f"{row['seconds']:.1f}",
                f"{row['weights']:,}",
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    widths[0] = max(widths[0], *(len(row["method"]) for row in result["methods"]))
    lines = [
        "  ".join([*map(str.ljust, row[:3], widths), *map(str.rjust, row[3:], widths[3:])])
        for row in rows
    ]
    for row in result["methods"]:
        if "error" in row:
            lines.append(f"{row['method']:{widths[0]}}  not run: {row['error']}")
    runs = f"mean ± standard deviation of {count} runs" if count > 1 else "one run"
    better = "higher" if result["higher_is_better"] else "lower"
    return [f"Test {name}, {runs}; {better} is better", *lines]
