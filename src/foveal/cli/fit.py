"""`foveal fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from foveal.cli.cluster_option import Cluster
from foveal.cli.data_options import DataOptions, with_data_options
from foveal.cli.resuming import Resume, resumable
from foveal.cli.shared import Force, NewModel, figure, figures, score_name
from foveal.cli.training_options import FinishOptions, TrainingOptions, with_training_options
from foveal.cluster.devices import check_device
from foveal.errors import InputError, printable

if TYPE_CHECKING:
    from foveal.estimators.fitted import Fitted


@with_data_options
@with_training_options
def fit(
    *,
    data: DataOptions,
    out: NewModel,
    method: Annotated[
        str, Option(help="auto, field, recurrent, grarf, drgnn or a baseline.")
    ] = "auto",
    training: TrainingOptions,
    cv: Annotated[
        int | None, Option(metavar="N", help="Also score by N-fold cross-validation.")
    ] = None,
    finish: FinishOptions,
    cluster: Cluster = None,
    workers: Annotated[
        int | None,
        Option(min=1, metavar="N", help="With --cluster: who trains; one a node, or 2 for local."),
    ] = None,
    resume: Resume = False,
    force: Force = False,
) -> None:
    """Train a model on the labelled rows of DATA, score it and save it."""
    if workers and cluster is None:
        raise InputError("--workers needs --cluster; on one machine, give --cluster local")
    check_device(training.device, cluster)
    items = data.read()

    from foveal.cluster.session import connected
    from foveal.estimators.cluster_fitting import fit_on_cluster
    from foveal.estimators.course import course_of
    from foveal.estimators.fitting import fit_model
    from foveal.estimators.folder import check_destination, save_model
    from foveal.estimators.torch_state import using_threads
    from foveal.training.checkpoint import Checkpoint
    from foveal.training.progress import Progress

    check_destination(out, force)
    settings = training.settings(method=method, cv=cv, **vars(finish))
    asked, progress = (items, settings, (), training.split, training.fold), Progress(visible=True)
    with (
        using_threads(training.threads),
        connected(cluster, training.threads),
        resumable(out, resume, force) as path,
    ):
        if cluster is None:
            fitted = fit_model(*asked, progress, checkpoint=Checkpoint(path))
        else:
            fitted = fit_on_cluster(course_of(*asked), progress, path, cluster, workers)
        save_model(fitted, out, force)
    print_summary(fitted, out)


def print_summary(fitted: "Fitted", out: Path) -> None:
    record, settings = fitted.record, fitted.settings
    sizes = ", ".join(f"{count} {part}" for part, count in record["rows"].items())
    lines = [
        f"Task: {fitted.labels.targets.describe()}",
        f"Split: {record['split']} ({sizes})",
        f"Method: {settings.method}",
        *record["remarks"],
        f"Validation: {figures(record['val']) or 'no labelled rows'}",
        f"Test: {figures(record['test']) or 'no labelled rows'}",
    ]
    if cv := record.get("cv"):
        scores = (
            f"{score_name(name)} {figure(mean)} ± {figure(cv['std'][name], 2)}"
            for name, mean in cv["mean"].items()
        )
        lines.append(f"Cross-validation, {len(cv['folds'])} folds: {', '.join(scores)}")
    again = ", after training again on every labelled row" if settings.refit else ""
    if again and settings.coverage:
        again += " but the calibration rows"
    lines += [f"Saved to {out}{again}", f"Report: {out / 'report.html'}"]
    typer.echo("\n".join(map(printable, lines)))
