"""`foveal demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from foveal.cli.output import write_table
from foveal.cli.shared import figures

if TYPE_CHECKING:
    import polars as pl

    from foveal.estimators.fitted import Fitted
    from foveal.graph.data import Data

_OPTIONS = {"effort": "low"}


def demo(
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("foveal-demo"),
) -> None:
    """Predict fraud in a synthetic graph of accounts, then the activity of real molecules."""
    from foveal.estimators.torch_state import using_threads

    # On so little data a second thread gains little, and on a busy machine it loses much.
    with using_threads(1):
        _accounts(out)
        _molecules(out / "molecules")


def _accounts(out: Path) -> None:
    from foveal.estimators.fitting import fit_model
    from foveal.estimators.settings import Settings
    from foveal.readers import read
    from foveal.studies.accounts import make_accounts

    typer.echo(
        "This data is synthetic: made-up accounts, with fraud rings planted among them.\n"
        "An account's own columns say little; whom it deals with says more."
    )
    nodes, edges = out / "nodes.csv", out / "edges.csv"
    for table, path in zip(make_accounts(), (nodes, edges), strict=True):
        _write_and_show(table, path)
    graph = read(nodes, edges=edges, target="fraud")
    fitted = _fit_and_predict(graph, "accounts", out)
    plain = fit_model(graph, Settings(method="mlp"))
    typer.echo(f"\nOn {fitted.record['rows']['test']} accounts that neither model trained on:")
    typer.echo(f"  with the graph: {figures(fitted.record['test'])}")
    typer.echo(f"  features only:  {figures(plain.record['test'])}")
    _show_commands(f"{nodes} --edges {edges}", "fraud", out)


def _molecules(out: Path) -> None:
    from foveal.readers import read
    from foveal.studies.series import chembl_series

    if (series := chembl_series()) is None:
        typer.echo(
            "\nSkipped the second part, on real molecules: it needs RDKit and the data that RDKit "
            "ships. To add them, run: pip install '.[chem]'"
        )
        return
    typer.echo(
        "\nThis data is real: a series of molecules with measured activities, CHEMBL2321810.\n"
        "It comes from ChEMBL (EMBL-EBI, CC BY-SA 3.0), by way of RDKit's Contrib/FreeWilson."
    )
    _write_and_show(series, table := out / "series.csv")
    fitted = _fit_and_predict(read(table, target="activity"), "molecules", out)
    split, activity = fitted.memory.split, series["activity"].to_numpy()
    guessed = ((activity[split.test] - activity[split.train].mean()) ** 2).mean() ** 0.5
    typer.echo(f"\nOn {len(split.test)} molecules whose scaffolds the model never trained on:")
    typer.echo(f"  the model:       {figures(fitted.record['test'])}")
    typer.echo(f"  always the mean: {figures({'rmse': guessed})}")
    _show_commands(str(table), "activity", out)


def _fit_and_predict(data: "Data", noun: str, out: Path) -> "Fitted":
    from foveal.estimators.fitting import fit_model
    from foveal.estimators.folder import save_model
    from foveal.estimators.settings import Settings
    from foveal.training.progress import Progress

    typer.echo(f"\nFitting on {len(data)} {noun} ...")
    fitted = fit_model(data, Settings(options=_OPTIONS), progress=Progress(visible=True))
    save_model(fitted, out / "model", force=True)
    _write_and_show(fitted.predictions(data), out / "predictions.csv")
    return fitted


def _write_and_show(table: "pl.DataFrame", path: Path) -> None:
    write_table(table, path, raw_text=False)
    typer.echo(f"\n{path}")
    for line in path.read_text().splitlines()[:4]:
        typer.echo(f"  {line}")


def _show_commands(files: str, target: str, out: Path) -> None:
    typer.echo(
        f"  report: {out / 'model' / 'report.html'}\n"
        "\nThe same, as commands for your own files:\n"
        f"  foveal fit {files} --target {target} --effort low --out my-model\n"
        f"  foveal predict my-model {files} --out predictions.csv"
    )
