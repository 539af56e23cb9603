"""`foveal embed`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from foveal.cli.data_options import DataOptions, with_data_options
from foveal.cli.device_option import Device
from foveal.cli.shared import BatchSize, Known, ModelFolder, RawText, TableFile, Threads
from foveal.cli.streaming import tables_of
from foveal.errors import counted, printable

if TYPE_CHECKING:
    import polars as pl


@with_data_options
def embed(
    model: ModelFolder,
    data: DataOptions,
    out: TableFile,
    known: Known = None,
    raw_text: RawText = False,
    batch_size: BatchSize = None,
    device: Device = "cpu",
    threads: Threads = None,
) -> None:
    """Write the model's vector for every row of DATA, in its order."""
    from foveal.cli.output import check_output, write_tables
    from foveal.estimators.folder import load_model
    from foveal.estimators.torch_state import using_threads

    check_output(out)
    fitted = load_model(model, device)
    tables = tables_of(
        map(fitted.items_of, data.chunks(fitted.read_options)),
        lambda items: fitted.embedder(items, known or (), batch_size),
        "Embedding",
    )
    with using_threads(threads):
        rows = write_tables(_of_one_width(tables), out, raw_text=raw_text)
    typer.echo(printable(f"Wrote {counted(rows, 'vector')} to {out}"))


def _of_one_width(tables: "Iterator[pl.DataFrame]") -> "Iterator[pl.DataFrame]":
    """A chunk in which no molecule could be read has no vectors to show their width."""
    import polars as pl

    waiting, header = [], None
    for table in tables:
        waiting.append(table)
        header = table.clear() if "embedding_0" in table.columns else header
        if header is not None:
            yield pl.concat([header, *waiting], how="diagonal")
            waiting = []
    yield from waiting
