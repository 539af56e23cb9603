"""Arguments and wording that several commands share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", help="A folder that `fit` wrote.")]
Threads = Annotated[int | None, typer.Option(help="CPU threads; all cores by default.")]
Known = Annotated[
    list[str] | None,
    typer.Option(metavar="COL", help="Labels that may serve as evidence for other nodes."),
]
BatchSize = Annotated[int | None, typer.Option(min=1, help="Items in each batch.")]

_NAMES = {
    "f1": "F1",
    "macro_f1": "macro-F1",
    "micro_f1": "micro-F1",
    "roc_auc": "ROC AUC",
    "average_precision": "average precision",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R2",
}


def figures(metrics: Mapping[str, float]) -> str:
    return ", ".join(f"{_NAMES.get(name, name)} {value:#.4g}" for name, value in metrics.items())
