"""Working through the runs that are not yet kept."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from filelock import BaseFileLock

from foveal.cluster.session import connected
from foveal.cluster.tasks import run_all
from foveal.estimators.torch_state import using_threads
from foveal.studies.reproduce.costs import duration, rough_seconds
from foveal.studies.reproduce.ledger import Ledger
from foveal.studies.reproduce.performing import perform
from foveal.studies.reproduce.runs import Run
from foveal.studies.reproduce.sets import DRAWN_FOLDS, TITLES, read_set
from foveal.training.progress import Progress

# Each claim holds a file open.
_CLAIMS_FOR_A_CLUSTER = 200


def in_order(runs: Iterable[Run]) -> list[Run]:
    """Each run once. Every cell gets its first seed before any gets its second; cheap ones lead."""
    return sorted(dict.fromkeys(runs), key=lambda run: (run.repeat, rough_seconds(run)))


def finish(
    runs: Sequence[Run],
    ledger: Ledger,
    threads: int | None,
    cluster: str | None,
    progress: Progress,
) -> list[str]:
    """Keep each run as it ends. Gives the failures, a line each."""
    left = [run for run in runs if ledger.kept(run) is None]
    for data, source in dict.fromkeys((run.data, run.source) for run in left):
        read_set(data, source)  # A set that cannot be had is reported now, not in some hours.
    if drawn := dict.fromkeys(TITLES[run.data] for run in left if run.source == DRAWN_FOLDS):
        progress.say(f"FOVEAL_DATA/splits has no folds for {', '.join(drawn)}, so they are drawn.")
    claims, failures, done = _claims(left, ledger), [], 0
    with using_threads(threads), connected(cluster if left else None, threads):
        while wave := dict(islice(claims, _CLAIMS_FOR_A_CLUSTER if cluster else 1)):
            try:
                for number, outcome in run_all(perform, jobs := list(wave), cluster):
                    run, done = jobs[number], done + 1
                    if isinstance(outcome, str):
                        failures.append(f"{run.name}: {outcome}")
                        said = f"failed: {outcome}"
                    else:
                        ledger.keep(run, outcome)
                        said = f"kept, after {duration(outcome['cpu_seconds'])}"
                    progress.say(f"Run {done} of {len(left)}, {run.name}: {said}")
            finally:
                for lock in wave.values():
                    lock.release()
    if done < len(left):
        progress.say(f"Another process took the other {len(left) - done}.")
    return failures


def _claims(runs: Sequence[Run], ledger: Ledger) -> Iterator[tuple[Run, BaseFileLock]]:
    passed = []
    for run in runs:
        if lock := ledger.claim(run):
            yield run, lock
        else:
            passed.append(run)
    # The process that held one of these may since have been stopped.
    for run in passed:
        if lock := ledger.claim(run):
            yield run, lock
