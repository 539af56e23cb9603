"""Arguments and wording that several commands share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", help="A folder that `fit` wrote.")]
NewModel = Annotated[Path, typer.Option(metavar="MODEL", help="The model folder to write.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an existing model folder.")]
Threads = Annotated[int | None, typer.Option(help="CPU threads; all cores by default.")]
Known = Annotated[
    list[str] | None,
    typer.Option(metavar="COL", help="Labels that may serve as evidence for other nodes."),
]
BatchSize = Annotated[int | None, typer.Option(min=1, help="Items in each batch.")]
TableFile = Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .parquet file to write.")]
RawText = Annotated[
    bool, typer.Option("--raw-text", help="Leave text that looks like a formula as it is.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]

_NAMES = {
    "f1": "F1",
    "macro_f1": "macro-F1",
    "micro_f1": "micro-F1",
    "roc_auc": "ROC AUC",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R2",
}


def score_name(name: str) -> str:
    return _NAMES.get(name, name.replace("_", " "))


def figure(value: float, digits: int = 4, sign: str = "") -> str:
    """With so many significant digits, but with every digit of a price or a count."""
    is_whole = 10 ** (digits - 1) <= abs(float(f"{value:.{digits}g}")) < 1e15
    return f"{value:{sign}.0f}" if is_whole else f"{value:{sign}#.{digits}g}"


def figures(metrics: Mapping[str, float]) -> str:
    return ", ".join(f"{score_name(name)} {figure(value)}" for name, value in metrics.items())
