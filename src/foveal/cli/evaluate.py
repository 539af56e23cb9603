"""`foveal evaluate`."""

import json

import typer

from foveal.cli.data_options import DataOptions, with_data_options
from foveal.cli.device_option import Device
from foveal.cli.shared import AsJson, Known, ModelFolder, Threads, figures


@with_data_options
def evaluate(
    model: ModelFolder,
    data: DataOptions,
    known: Known = None,
    as_json: AsJson = False,
    device: Device = "cpu",
    threads: Threads = None,
) -> None:
    """Score a model: on the test rows of its own data, or on every labelled row of other data."""
    from foveal.estimators.evaluating import evaluate as score
    from foveal.estimators.folder import load_model
    from foveal.estimators.torch_state import using_threads

    fitted = load_model(model, device)
    with using_threads(threads):
        items = data.read(fitted.read_options)
        part, rows, metrics = score(fitted, items, known or (), columns=data.target or ())
    if as_json:
        typer.echo(json.dumps({"part": part, "rows": rows, **metrics}))
    elif part == "test":
        typer.echo(f"On the {rows} test rows of the model's split: {figures(metrics)}")
    else:
        typer.echo(f"Not the data of the fit, so on all {rows} labelled rows: {figures(metrics)}")
