"""`foveal explain`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from foveal.cli.data_options import DataOptions, with_data_options
from foveal.cli.device_option import Device
from foveal.cli.shared import Known, ModelFolder, Threads
from foveal.errors import InputError, counted, printable
from foveal.files import written_whole


@with_data_options
def explain(
    model: ModelFolder,
    data: DataOptions,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .jsonl or .html file to write.")],
    item: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="An item to explain; every item where none is named."),
    ] = None,
    known: Known = None,
    device: Device = "cpu",
    threads: Threads = None,
) -> None:
    """Write what each prediction rests on."""
    from foveal.estimators import explaining
    from foveal.estimators.folder import load_model
    from foveal.estimators.torch_state import using_threads
    from foveal.graph.data import item_count

    if out.is_dir() or out.suffix.lower() not in (".jsonl", ".html"):
        raise InputError(f"{out}: name a file that ends in .jsonl or .html")
    fitted = load_model(model, device)
    with using_threads(threads):
        read = fitted.items_of(data.read(fitted.read_options))
        explanations = explaining.explain(fitted, read, item or None, known or ())
        with written_whole(out) as scratch, scratch.open("w", encoding="utf-8") as file:
            if out.suffix.lower() == ".html":
                from foveal.reports.pages import check_page_size, explanations_page
                from foveal.reports.text import file_name

                items = len(item) if item else item_count(read)
                check_page_size(count := items * len(fitted.labels.targets.names))
                title = f"Explanations for {file_name(read.origin.name)}"
                file.write(explanations_page(explanations, title))
            else:
                count = 0
                for explanation in explanations:
                    file.write(json.dumps(explanation.to_json(), allow_nan=False) + "\n")
                    count += 1
    typer.echo(printable(f"Wrote {counted(count, 'explanation')} to {out}"))
