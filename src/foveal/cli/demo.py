"""`foveal demo`."""

from pathlib import Path
from typing import Annotated

import typer

from foveal.cli.shared import figures


def demo(
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("foveal-demo"),
) -> None:
    """Predict fraud in a synthetic graph of accounts, then the activity of real molecules."""
    _accounts(out)
    _molecules(out / "molecules")


def _accounts(out: Path) -> None:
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


def _molecules(out: Path) -> None:
    from foveal.cli.output import write_table
    from foveal.estimators.fitting import fit_model
    from foveal.estimators.folder import save_model
    from foveal.estimators.settings import Settings, using_threads
    from foveal.readers import read
    from foveal.studies.series import chembl_series
    from foveal.training.progress import Progress

    if (series := chembl_series()) is None:
        typer.echo(
            "\nSkipped the second part, on real molecules: it needs RDKit and the data that RDKit "
            "ships. To add them, run: pip install '.[chem]'"
        )
        return
    table, model, predictions = (out / name for name in ("series.csv", "model", "predictions.csv"))
    typer.echo(
        "\nThis data is real: a series of molecules with measured activities, CHEMBL2321810.\n"
        "It comes from ChEMBL (EMBL-EBI, CC BY-SA 3.0), by way of RDKit's Contrib/FreeWilson."
    )
    write_table(series, table, raw_text=False)
    _show(table)

    molecules = read(table, target="activity")
    typer.echo(f"\nFitting on {len(molecules)} molecules ...")
    with using_threads(1):
        settings = Settings(options={"effort": "low"})
        fitted = fit_model(molecules, settings, progress=Progress(visible=True))
        write_table(fitted.predictions(molecules), predictions, raw_text=False)
    save_model(fitted, model, force=True)
    _show(predictions)

    split, activity = fitted.memory.split, series["activity"].to_numpy()
    guessed = ((activity[split.test] - activity[split.train].mean()) ** 2).mean() ** 0.5
    typer.echo(f"\nOn {len(split.test)} molecules whose scaffolds the model never trained on:")
    typer.echo(f"  the model:       {figures(fitted.record['test'])}")
    typer.echo(f"  always the mean: {figures({'rmse': guessed})}")
    typer.echo(
        "\nThe same, as commands for your own files:\n"
        f"  foveal fit {table} --target activity --effort low --out my-model\n"
        f"  foveal predict my-model {table} --out predictions.csv"
    )


def _show(path: Path) -> None:
    typer.echo(f"\n{path}")
    for line in path.read_text().splitlines()[:4]:
        typer.echo(f"  {line}")
