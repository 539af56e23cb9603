"""`foveal predict`."""

from pathlib import Path
from typing import Annotated

import typer

from foveal.cli.data_options import DataOptions, with_data_options
from foveal.cli.shared import BatchSize, Known, ModelFolder, Threads
from foveal.errors import printable


@with_data_options
def predict(
    model: ModelFolder,
    data: DataOptions,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .parquet file to write.")],
    known: Known = None,
    raw_text: Annotated[
        bool, typer.Option("--raw-text", help="Leave text that looks like a formula as it is.")
    ] = False,
    batch_size: BatchSize = None,
    threads: Threads = None,
) -> None:
    """Write a prediction for every row of DATA, in its order."""
    from foveal.cli.output import check_output, write_table
    from foveal.estimators.folder import load_model
    from foveal.estimators.settings import using_threads

    check_output(out)
    fitted = load_model(model)
    with using_threads(threads):
        table = fitted.predictions(data.read(fitted.read_options), known or (), batch_size)
    write_table(table, out, raw_text=raw_text)
    typer.echo(printable(f"Wrote {len(table)} predictions to {out}"))
