"""`foveal tune`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from foveal.cli.cluster_option import Cluster
from foveal.cli.data_options import DataOptions, with_data_options
from foveal.cli.fit import print_summary
from foveal.cli.shared import Force, NewModel
from foveal.cli.training_options import FinishOptions, TrainingOptions, with_training_options
from foveal.cluster.devices import check_device
from foveal.errors import InputError

_TRIALS = 30


@with_data_options
@with_training_options
def tune(
    *,
    data: DataOptions,
    out: NewModel,
    method: Annotated[
        str, Option(help="The method to tune; auto searches field and recurrent.")
    ] = "auto",
    trials: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Trials in all; 30 where no budget is given."),
    ] = None,
    timeout: Annotated[
        float | None, Option(min=0, metavar="SECONDS", help="How long this run may search.")
    ] = None,
    journal: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where trials are kept for resuming; else MODEL.journal."),
    ] = None,
    training: TrainingOptions,
    finish: FinishOptions,
    cluster: Cluster = None,
    force: Force = False,
) -> None:
    """Search for good options on validation rows, then fit and save the best model."""
    from foveal.cluster.session import connected
    from foveal.estimators.folder import check_destination, save_model
    from foveal.estimators.preparing import ask
    from foveal.estimators.torch_state import using_threads
    from foveal.studies.tune import tune as search
    from foveal.training.progress import Progress

    check_device(training.device, cluster)
    check_destination(out, force)
    journal = journal or Path(f"{out}.journal")
    if journal.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{journal} lies in the model's folder; put --journal beside it")
    if trials is None and timeout is None:
        trials = _TRIALS
    settings, progress = training.settings(method=method, **vars(finish)), Progress(visible=True)
    with using_threads(training.threads), connected(cluster, training.threads):
        question = ask(data.read(), settings)
        division = question.divide(training.split, training.fold, training.seed)
        fitted = search(question, division, journal, trials, timeout, progress, cluster)
        save_model(fitted, out, force)
    print_summary(fitted, out)
