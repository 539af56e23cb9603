"""Carrying out one run. It needs nothing but the run, so it may happen on another machine."""

import time
from typing import Any

import numpy as np

from foveal.errors import InputError
from foveal.estimators.preparing import Prepared, ask
from foveal.estimators.settings import Settings
from foveal.estimators.torch_state import seeded
from foveal.graph.arrays import Ints
from foveal.graph.data import graph_of
from foveal.graph.graph import Graph
from foveal.graph.graph_set import GraphSet
from foveal.graph.perturbations import noise_nodes, stretched
from foveal.methods.model import Model
from foveal.methods.table import find_method
from foveal.studies.reproduce import probes
from foveal.studies.reproduce.baselines import UNSKIPPED
from foveal.studies.reproduce.protocols import FOLDS
from foveal.studies.reproduce.provenance import provenance
from foveal.studies.reproduce.runs import COUNT, Run
from foveal.studies.reproduce.sets import SHARES, STAND_IN, folds_file, read_set, source_of
from foveal.training.loop import Curve, Trainer


def perform(run: Run) -> dict[str, Any] | str:
    """The record to keep; or why the run failed, which must not end the others."""
    origin, start = provenance(), time.process_time()
    try:
        result = _counts(run) if run.method == COUNT else _trained(run)
    except InputError as failure:
        return str(failure)
    except (MemoryError, RuntimeError) as failure:  # torch raises the second when memory runs out.
        return repr(failure)
    seconds = round(time.process_time() - start, 2)
    kept = {"protocol": run.protocol, "seed": run.repeat, "cpu_seconds": seconds}
    return kept | origin | {"result": result}


def prepare(run: Run) -> Prepared:
    """For one seed, every method gets the same split and the same noise."""
    data, seed = _read(run), run.repeat
    if isinstance(data, Graph) and run.noise:
        rng = np.random.default_rng([seed, 1])
        if run.noise == "noise":
            data = noise_nodes(data, run.amount, rng, per_edge=2)
        else:
            data = stretched(data, run.amount, rng)
    # The settings' seed only draws the folds, which all repeats must share.
    question = ask(data, Settings(method=run.method, seed=0))
    if run.level == "node":
        shares, fold = (None, "public") if run.data == "ppi" else (SHARES, None)
        division = question.divide(shares, fold, seed)
    elif run.source != STAND_IN and (file := folds_file(run.data)):
        division = question.divide(file, str(seed), seed)
    else:
        division = question.folds("random", FOLDS)[seed]
    return question.prepare(division, seed)


def build(run: Run, prepared: Prepared) -> Model:
    parts = prepared.problem.inputs.shape, prepared.problem.task, run.options
    if run.level == "node" and run.method in UNSKIPPED:
        return UNSKIPPED[run.method](*parts)
    return find_method(run.method, run.level).build(*parts)


def _read(run: Run) -> Graph | GraphSet:
    if run.source not in (STAND_IN, here := source_of(run.data)):
        raise InputError(
            f"{run.data}: the run asks for {run.source}, but its machine has {here}; "
            "give every machine the same FOVEAL_DATA"
        )
    return read_set(run.data, run.source)


def _counts(run: Run) -> dict[str, int]:
    data = _read(run)
    graph, targets = graph_of(data), data.origin.targets
    assert graph.matrix is not None
    classes = len(targets) if len(targets) > 1 else data.table[targets[0]].drop_nulls().n_unique()
    sizes = {"nodes": len(graph), "links": graph.num_edges, "features": graph.matrix.shape[1]}
    return sizes | {"classes": classes}


def _trained(run: Run) -> dict[str, Any]:
    prepared = prepare(run)
    problem = prepared.problem
    losses: list[float] = []

    def note_loss(_curve: Curve) -> None:
        scores = model.predict(problem.val_inputs, problem.val)
        losses.append(round(float(problem.loss(scores, problem.val)), 4))

    watch = None if run.options.patience else note_loss
    trainer = Trainer(np.random.default_rng(run.repeat), watch=watch)
    with seeded(run.repeat):
        model = build(run, prepared)
        model.fit(problem, trainer, run.method)
    _, val, test = prepared.arranged.split(prepared.division.split)
    result = {
        "val": _score(model, prepared, val),
        "test": _score(model, prepared, test),
        "epochs": len(trainer.curves[-1].losses),
        "best_epoch": trainer.curves[-1].best_epoch,
    }
    return result | ({"val_losses": losses} if losses else {}) | _probed(run, model, prepared, test)


def _score(model: Model, prepared: Prepared, rows: Ints) -> float:
    """Micro-F1 in percent. With one class an item, that is accuracy."""
    expected = prepared.labels.expected(model.predict(prepared.problem.val_inputs, rows))
    figures = prepared.labels.metrics(expected, prepared.answers[prepared.arranged.order[rows]])
    return round(100 * figures.get("micro_f1", figures["accuracy"]), 4)


def _probed(run: Run, model: Model, prepared: Prepared, test: Ints) -> dict[str, Any]:
    """Figure 4 looks into the models that Table 2 and Figure 3 train."""
    inputs, is_noisy = prepared.problem.inputs, (run.noise, run.amount) == ("noise", 1)
    if run.data != "cora" or (run.noise and not is_noisy):
        return {}
    is_noise = prepared.data.table["label"].is_null().to_numpy()[prepared.arranged.order]
    if run.method == "gat":
        sources, centres, weights = probes.attention_of(model, inputs)
        if is_noisy:
            return {"attention": probes.attention_on_noise(sources, centres, weights, is_noise)}
        return {"attention": probes.attention_by_degree(centres, weights)}
    if is_noisy and run.method in ("grarf", "field"):
        members = probes.members_of(model, inputs, test)
        return {"fields": probes.noise_in_fields(members, inputs, test, is_noise)}
    return {}
