"""`foveal predict`."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from foveal.cli.cluster_option import Cluster
from foveal.cli.data_options import DataOptions, with_data_options
from foveal.cli.device_option import Device
from foveal.cli.shared import BatchSize, Known, ModelFolder, RawText, TableFile, Threads
from foveal.cli.streaming import table_of_items, tables_of
from foveal.cluster.devices import check_device
from foveal.errors import InputError, counted, printable


@with_data_options
def predict(
    model: ModelFolder,
    data: DataOptions,
    out: TableFile,
    item: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="An item to predict; every item where none is named."),
    ] = None,
    coverage: Annotated[
        float | None,
        typer.Option(help="Add sets or intervals that hold the truth at this rate, such as 0.9."),
    ] = None,
    known: Known = None,
    raw_text: RawText = False,
    batch_size: BatchSize = None,
    device: Device = "cpu",
    threads: Threads = None,
    cluster: Cluster = None,
) -> None:
    """Write a prediction for every row of DATA, in its order, or for the items named."""
    from foveal.cli.output import check_output, write_tables
    from foveal.estimators.folder import load_model
    from foveal.estimators.torch_state import using_threads

    check_device(device, cluster)
    check_output(out)
    if cluster is not None:
        _check_for_cluster(data, item)
    fitted = load_model(model, device)
    chunks = map(fitted.items_of, data.chunks(fitted.read_options))
    options: dict[str, Any] = {"known": known or (), "batch_size": batch_size, "coverage": coverage}
    start = partial(fitted.predictor, **options)
    with using_threads(threads):
        if item:
            # Telling drift reads thousands of rows, and says little of a few named ones.
            table = table_of_items(chunks, partial(start, with_drift=False), item)
            rows = write_tables([table], out, raw_text=raw_text)
        elif cluster is None:
            rows = write_tables(tables_of(chunks, start, "Predicting"), out, raw_text=raw_text)
        else:
            from foveal.cluster.session import connected
            from foveal.estimators.cluster_predicting import predicted_pieces
            from foveal.training.progress import Progress

            store = data.read(fitted.read_options)
            pieces = predicted_pieces(fitted, store, cluster, Progress(visible=True), **options)
            with connected(cluster, threads), closing(pieces):
                rows = write_tables(pieces, out, raw_text=raw_text)
    typer.echo(printable(f"Wrote {counted(rows, 'prediction')} to {out}"))


def _check_for_cluster(data: DataOptions, item: list[str] | None) -> None:
    from foveal.readers.store.manifest import is_store

    if item:
        raise InputError("--item reads only what those items need, here; leave out --cluster")
    if not is_store(Path(data.data)):
        raise InputError(
            f"{data.data} is no store, and --cluster predicts over one; make one of a node table "
            "with foveal prepare, or leave out --cluster"
        )
