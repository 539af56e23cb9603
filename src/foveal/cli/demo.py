"""`foveal demo`."""

from pathlib import Path
from typing import Annotated

import typer

from foveal.cli.shared import figures


def demo(
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("foveal-demo"),
) -> None:
    """Make a small synthetic graph of accounts, fit a model, and predict which are fraudulent."""
    from foveal.cli.output import write_table
    from foveal.estimators.fitting import fit_model
    from foveal.estimators.folder import save_model
    from foveal.estimators.settings import Settings, using_threads
    from foveal.readers import read
    from foveal.studies.accounts import make_accounts
    from foveal.training.progress import Progress

    nodes, edges, model, predictions = (
        out / name for name in ("nodes.csv", "edges.csv", "model", "predictions.csv")
    )
    typer.echo(
        "This data is synthetic: made-up accounts, with fraud rings planted among them.\n"
        "An account's own columns say little; whom it deals with says more."
    )
    for table, path in zip(make_accounts(), (nodes, edges), strict=True):
        write_table(table, path, raw_text=False)
        _show(path)

    graph = read(nodes, edges=edges, target="fraud")
    typer.echo(f"\nFitting on {len(graph)} accounts ...")
    # On so small a graph a second thread gains little, and on a busy machine it loses much.
    with using_threads(1):
        settings = Settings(options={"effort": "low"})
        fitted = fit_model(graph, settings, progress=Progress(visible=True))
        plain = fit_model(graph, Settings(method="mlp"))
        write_table(fitted.predictions(graph), predictions, raw_text=False)
    save_model(fitted, model, force=True)
    _show(predictions)

    typer.echo(f"\nOn {fitted.record['rows']['test']} accounts that neither model trained on:")
    typer.echo(f"  with the graph: {figures(fitted.record['test'])}")
    typer.echo(f"  features only:  {figures(plain.record['test'])}")
    typer.echo(
        "\nThe same, as commands for your own files:\n"
        f"  foveal fit {nodes} --edges {edges} --target fraud --effort low --out my-model\n"
        f"  foveal predict my-model {nodes} --edges {edges} --out predictions.csv"
    )


def _show(path: Path) -> None:
    typer.echo(f"\n{path}")
    for line in path.read_text().splitlines()[:4]:
        typer.echo(f"  {line}")
