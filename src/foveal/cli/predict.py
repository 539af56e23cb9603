"""`foveal predict`."""

from typing import Annotated

import typer

from foveal.cli.data_options import DataOptions, with_data_options
from foveal.cli.shared import BatchSize, Known, ModelFolder, RawText, TableFile, Threads
from foveal.cli.streaming import tables_of
from foveal.errors import printable


@with_data_options
def predict(
    model: ModelFolder,
    data: DataOptions,
    out: TableFile,
    coverage: Annotated[
        float | None,
        typer.Option(help="Add sets or intervals that hold the truth at this rate, such as 0.9."),
    ] = None,
    known: Known = None,
    raw_text: RawText = False,
    batch_size: BatchSize = None,
    threads: Threads = None,
) -> None:
    """Write a prediction for every row of DATA, in its order."""
    from foveal.cli.output import check_output, write_tables
    from foveal.estimators.folder import load_model
    from foveal.estimators.settings import using_threads

    check_output(out)
    fitted = load_model(model)
    tables = tables_of(
        data.chunks(fitted.read_options),
        lambda items: fitted.predictions(items, known or (), batch_size, coverage),
    )
    with using_threads(threads):
        rows = write_tables(tables, out, raw_text=raw_text)
    typer.echo(printable(f"Wrote {rows} predictions to {out}"))
