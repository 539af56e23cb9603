"""`foveal fit`."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from foveal.cli.data_options import DataOptions, with_data_options
from foveal.cli.shared import BatchSize, Threads, figures
from foveal.errors import InputError, printable


@with_data_options
def fit(
    data: DataOptions,
    out: Annotated[Path, Option(metavar="MODEL", help="The model folder to write.")],
    method: Annotated[
        str, Option(help="auto, field, recurrent, grarf, drgnn or a baseline.")
    ] = "auto",
    task: Annotated[
        str | None,
        Option(help="binary, multiclass, multilabel, regression or link; else inferred."),
    ] = None,
    split: Annotated[
        str | None, Option(help="random (80/10/10), 50/20/30, time:COL, group:COL or a file.")
    ] = None,
    fold: Annotated[str | None, Option(help="A fold of the split file, or of DATA itself.")] = None,
    seed: Annotated[int, Option(help="Decides the split and the training.")] = 0,
    effort: Annotated[str | None, Option(help="How much auto tries: low, medium or high.")] = None,
    epochs: Annotated[int | None, Option(help="The most passes over the training rows.")] = None,
    patience: Annotated[
        int | None, Option(help="Stop after this many epochs without gain; 0 never stops.")
    ] = None,
    width: Annotated[int | None, Option(help="The size of hidden states.")] = None,
    depth: Annotated[int | None, Option(help="Steps or layers.")] = None,
    field_size: Annotated[
        int | None, Option(help="The most nodes read besides the centre.")
    ] = None,
    activation: Annotated[str | None, Option(help="For drgnn: linear or leaky_relu.")] = None,
    batch_size: BatchSize = None,
    positive: Annotated[str | None, Option(metavar="CLASS", help="The class of interest.")] = None,
    class_weight: Annotated[
        str | None, Option(help="balanced: every class counts the same in training.")
    ] = None,
    weight: Annotated[
        str | None, Option(metavar="COL", help="Each row's weight in training.")
    ] = None,
    refit: Annotated[
        bool, Option("--refit", help="After scoring, train again on every labelled row.")
    ] = False,
    config: Annotated[Path | None, Option(help="A TOML file of further options.")] = None,
    threads: Threads = None,
    force: Annotated[bool, Option("--force", help="Replace an existing model folder.")] = False,
) -> None:
    """Train a model on the labelled rows of DATA, score it and save it."""
    flags = {
        "effort": effort,
        "epochs": epochs,
        "patience": patience,
        "width": width,
        "depth": depth,
        "field_size": field_size,
        "activation": activation,
        "batch_size": batch_size,
    }
    options = _read_config(config) | {name: v for name, v in flags.items() if v is not None}
    items = data.read()

    from foveal.estimators.fitting import fit_model
    from foveal.estimators.folder import check_destination, save_model
    from foveal.estimators.settings import Settings, using_threads
    from foveal.training.progress import Progress

    check_destination(out, force)
    settings = Settings(
        method=method,
        task=task,
        seed=seed,
        positive=positive,
        class_weight=class_weight,
        weight=weight,
        refit=refit,
        options=options,
    )
    with using_threads(threads):
        fitted = fit_model(items, settings, (), split, fold, Progress(visible=True))
    save_model(fitted, out, force)

    record, rows = fitted.record, fitted.record["rows"]
    lines = [
        f"Task: {fitted.labels.targets.describe()}",
        f"Split: {record['split']} ({rows['train']} train, {rows['val']} val, {rows['test']} test)",
        f"Method: {method}",
        *record["remarks"],
        f"Validation: {figures(record['val']) or 'no labelled rows'}",
        f"Test: {figures(record['test']) or 'no labelled rows'}",
        f"Saved to {out}" + (", after training again on every labelled row" if refit else ""),
    ]
    typer.echo("\n".join(map(printable, lines)))


def _read_config(path: Path | None) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path else {}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check --config") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}") from error
