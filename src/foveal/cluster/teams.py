"""One function, run by every member of a team that starts again if one dies: Ray Train."""

import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from foveal.cluster.session import RETRIES, Session, kept_dying, session_of, with_threads
from foveal.errors import InputError, counted
from foveal.training.progress import Progress
from foveal.training.team import Team

Outcome = TypeVar("Outcome")


def run_as_team(
    work: Callable[[Team, Progress], Outcome], cluster: str, workers: int | None, progress: Progress
) -> Outcome:
    """The first member's outcome. By default there is a member on each node, or two here."""
    with session_of(cluster) as session:
        import ray.train
        from ray.train.v2.api.data_parallel_trainer import DataParallelTrainer

        from foveal.cluster.guards import silence
        from foveal.cluster.mailbox import open_mailbox
        from foveal.cluster.parcels import outcome_of

        silence()
        workers, cpus = team_size(session, workers)
        progress.say(f"Workers: {workers}, with {counted(cpus, 'CPU')} each")
        with open_mailbox(progress) as mailbox, tempfile.TemporaryDirectory() as logs:
            trainer = DataParallelTrainer(
                partial(_member, [session.put(work)], mailbox, progress),
                scaling_config=ray.train.ScalingConfig(
                    num_workers=workers,
                    resources_per_worker={"CPU": cpus},
                    placement_strategy="SPREAD",
                ),
                run_config=ray.train.RunConfig(
                    storage_path=logs,
                    failure_config=ray.train.FailureConfig(
                        max_failures=RETRIES, controller_failure_limit=RETRIES
                    ),
                    worker_runtime_env=with_threads(cpus),
                ),
            )
            with _failures_explained(workers), _interruptible():
                reply = trainer.fit().return_value
            return outcome_of(ray.get(mailbox.get.remote("refusal")) or reply)


def team_size(session: Session, workers: int | None) -> tuple[int, int]:
    """Members, and the CPUs of each. They go in step, so the smallest node sets the pace."""
    most = session.places()
    workers = workers or min(most, 2 if session.cluster == "local" else len(session.nodes))
    if workers > most:
        raise InputError(
            f"--cluster {session.cluster} has CPUs for {most} workers, not {workers}; "
            "lower --workers or --threads"
        )
    return workers, session.threads or min(session.cpus_each(workers), *session.nodes)


def _member(shared: list[Any], mailbox: Any, progress: Progress) -> bytes | None:
    import ray

    from foveal.cluster.mailbox import Relayed
    from foveal.cluster.meeting import met
    from foveal.cluster.parcels import fetched, is_refusal, reply_of

    with met(mailbox) as team:
        relayed = Relayed(progress.visible and team.is_first, progress.bars_only, mailbox)
        if team.is_first:
            if ray.get(mailbox.get.remote("started")):
                relayed.say("A worker was lost, so all start again")
            mailbox.set.remote("started", b"yes")

        def work() -> Any:
            outcome = fetched(shared[0])(team, relayed)
            return outcome if team.is_first else None

        try:
            reply = reply_of(work)
        except RuntimeError:
            # One member's refusal breaks the group for the rest, and that calls for no restart.
            if ray.get(mailbox.get.remote("refusal")):
                return None
            raise
        if is_refusal(reply):
            ray.get(mailbox.set.remote("refusal", reply))
        return reply


@contextmanager
def _failures_explained(workers: int) -> Iterator[None]:
    from ray.train import ControllerError, WorkerGroupError

    from foveal.cluster.guards import is_death

    try:
        yield
    except WorkerGroupError as error:
        faults = list(error.worker_failures.values())
        if any(map(is_death, faults)):
            raise kept_dying("the fit") from error
        raise faults[0] from error
    except ControllerError as error:
        cause = str(error.controller_failure).partition("\n")[0]
        raise InputError(
            f"the cluster cannot keep {workers} workers running ({cause}); check its nodes, "
            "or lower --workers, and go on with --resume"
        ) from error


@contextmanager
def _interruptible() -> Iterator[None]:
    """On Ctrl-C, Ray Train stops its workers and exits. The program's own handler must hear too."""
    from foveal.cluster.guards import handler_kept

    try:
        with handler_kept(signal.SIGINT):
            yield
    except SystemExit:
        signal.raise_signal(signal.SIGINT)
        raise
