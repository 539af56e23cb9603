"""How long the runs that are left will take."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from foveal.studies.reproduce.ledger import Ledger
from foveal.studies.reproduce.runs import COUNT, Run
from foveal.studies.reproduce.sets import STAND_IN

# Guesses, in CPU seconds on one thread: a graph baseline, `random-field`, `grarf` and `field`.
_ON_NODES = {
    "cora": (5, 6, 45, 6),
    "citeseer": (4, 6, 45, 6),
    "pubmed": (70, 90, 330, 30),
    "github": (210, 150, 1400, 20),
    "ppi": (80, 250, 2700, 150),
}
# A rival's run, and a run of `drgnn` for each step of its depth.
_ON_GRAPHS = {
    "mutag": (3, 0.5),
    "ptc_mr": (3, 1),
    "nci1": (130, 37),
    "proteins": (25, 4),
    "dd": (110, 22),
}
_COLUMNS = {"random-field": 1, "grarf": 2, "field": 3}
_WITHOUT_STOPPING = 2.2


def rough_seconds(run: Run) -> float:
    if run.source == STAND_IN or run.method == COUNT:
        return 0.3
    if run.level == "node":
        return _ON_NODES[run.data][_COLUMNS.get(run.method, 0)] * (1 + run.amount)
    rival, step = _ON_GRAPHS[run.data]
    if run.method != "drgnn":
        return rival
    changes = dict(run.changes)
    return step * changes["depth"] * (1 if changes["patience"] else _WITHOUT_STOPPING)


def estimate(runs: Sequence[Run], ledger: Ledger) -> str:
    """A run is taken to cost the median of its cell's kept runs, as a first one also compiles."""
    timed, left = defaultdict(list), []
    for run in runs:
        if record := ledger.kept(run):
            timed[run.first].append(record["cpu_seconds"])
        else:
            left.append(run)
    counts = f"{len(runs) - len(left)} of {len(runs)} runs are kept"
    if not left:
        return f"{counts}."
    known = [median(timed[run.first]) for run in left if run.first in timed]
    guessed = [rough_seconds(run) for run in left if run.first not in timed]
    return (
        f"{counts}. The other {len(left)} take about {duration(sum(known) + sum(guessed))} on one "
        f"core ({len(known)} judged by kept runs, {len(guessed)} by rough costs)."
    )


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} hours"
