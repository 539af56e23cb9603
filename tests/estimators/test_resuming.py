"""A fit that is broken off and resumed ends as an unbroken one does."""

import itertools
import json

import polars as pl
import pytest
import torch
from samples import community_graph, community_tables, shape_graphs

import foveal
from foveal.estimators import fitting, resuming
from foveal.methods.table import METHODS
from foveal.methods.trees import TreesModel
from foveal.training import checkpoint, checkpoint_folder
from foveal.training.loop import Trainer

QUICK = {"epochs": 3, "width": 8, "field_size": 3}
LEVELS = {
    "node": (foveal.NodeClassifier, lambda: community_graph(60)),
    "graph": (foveal.GraphClassifier, lambda: shape_graphs(40)),
    "link": (foveal.LinkPredictor, lambda: foveal.read(community_tables(30)[1])),
}
Q_LEARNING = {"replay": 150, "constructor_steps": 2, "target_interval": 4, "exploration_epochs": 1}
CASES = {
    f"{level} {name}": (level, {"method": name}) for level in METHODS for name in METHODS[level]
}
CASES |= {
    "node grarf": ("node", {"method": "grarf", "config": Q_LEARNING}),
    "q-learning": ("node", {"method": "field", "config": {"constructor": "q-learning"}}),
    "averaged": ("node", {"method": "mlp", "config": {"optimiser": "muon", "averaging": 0.9}}),
    "stalled": ("node", {"method": "mlp", "epochs": 30, "patience": 1, "config": {"rate": 0.3}}),
    "folds": ("node", {"method": "mlp", "cv": 3, "refit": True}),
    "refitted blend": ("node", {"effort": "low", "refit": True}),
}
OFTEN = ("node field", "node grarf", "graph drgnn", "link field", "averaged", "stalled", "folds")


class BrokenOffError(Exception):
    pass


@pytest.fixture(autouse=True)
def _eager(monkeypatch):
    monkeypatch.setattr(checkpoint, "REST_PER_SECOND_SPENT", 0)


def watch_with(monkeypatch, watch):
    monkeypatch.setattr(
        fitting, "Trainer", lambda *given, **more: Trainer(*given, **more, watch=watch)
    )


def break_off(_curve):
    raise BrokenOffError


def assert_same(model, other):
    weights = (one.fitted_.model.state_dict() for one in (model, other))
    torch.testing.assert_close(*weights, rtol=0, atol=0)
    assert json.dumps(model.metrics_) == json.dumps(other.metrics_)


@pytest.mark.parametrize(
    "case", [pytest.param(case, marks=() if case in OFTEN else pytest.mark.slow) for case in CASES]
)
def test_broken_off_again_and_again_it_ends_the_same_and_repeats_no_epoch(
    case, tmp_path, monkeypatch
):
    level, keywords = CASES[case]
    model, data = LEVELS[level][0], LEVELS[level][1]()
    unbroken_epochs, epochs = [], []
    watch_with(monkeypatch, lambda curve: unbroken_epochs.append((curve.title, len(curve.losses))))
    unbroken = model(**QUICK | keywords).fit(data)

    def watch(curve):
        epochs.append((curve.title, len(curve.losses)))
        if len(epochs) % 2 or len(epochs) == len(unbroken_epochs):
            raise BrokenOffError

    watch_with(monkeypatch, watch)
    for _attempt in range(len(unbroken_epochs) + 1):
        try:
            assert_same(model(**QUICK | keywords).fit(data, checkpoint=tmp_path), unbroken)
            break
        except BrokenOffError:
            continue
    # Once more, from the checkpoint of the finished fit.
    assert_same(model(**QUICK | keywords).fit(data, checkpoint=tmp_path), unbroken)
    assert epochs == unbroken_epochs


def test_finished_trees_are_not_grown_again(tmp_path, monkeypatch):
    graph, model = community_graph(60), foveal.NodeClassifier(method="trees", cv=2, **QUICK)
    model.fit(graph, checkpoint=tmp_path)
    monkeypatch.setattr(TreesModel, "fit", None)
    assert len(model.fit(graph, checkpoint=tmp_path).metrics_["cv"]["folds"]) == 2


@pytest.fixture
def broken(tmp_path, monkeypatch):
    """A checkpoint's path, and a function that resumes from it with some change."""
    path, (nodes, edges) = tmp_path / "checkpoint", community_tables(60)

    def fit(nodes=nodes, edges=edges, split=None, **keywords):
        model = foveal.NodeClassifier(**QUICK | {"method": "mlp"} | keywords)
        graph = foveal.read(nodes, edges=edges, target="label")
        return model.fit(graph, split=split, checkpoint=path)

    with monkeypatch.context() as patch, pytest.raises(BrokenOffError):
        watch_with(patch, break_off)
        fit()
    return path, fit


NODES, EDGES = community_tables(60)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, r"seed 0 \(now 1\)"),
        ({"depth": 3, "width": 9}, r"depth unset \(now 3\) and width 8 \(now 9\)"),
        ({"split": "50/20/30"}, "another split"),
        ({"nodes": NODES.with_columns(pl.col("label").shift(1))}, "other labels"),
        ({"nodes": NODES.with_columns(pl.col("a") * 2)}, "other features"),
        ({"edges": EDGES[20:]}, "other features or edges"),
        (dict(zip(("nodes", "edges"), community_tables(61), strict=True)), "other rows"),
    ],
)
def test_the_checkpoint_of_another_fit_is_refused_and_kept(broken, change, message):
    path, fit = broken
    before = {file: file.read_bytes() for file in path.iterdir()}
    with pytest.raises(foveal.InputError, match=message):
        fit(**change)
    assert {file: file.read_bytes() for file in path.iterdir()} == before


def test_the_checkpoint_of_another_version_is_refused(broken, monkeypatch):
    monkeypatch.setattr(resuming, "version", lambda _name: "99.0")
    with pytest.raises(foveal.InputError, match=r"Foveal version .* \(now 99.0\)"):
        broken[1]()


def test_damage_is_named(broken):
    path, fit = broken
    harms = (lambda whole: whole[:-9], lambda whole: b"", lambda whole: whole[:-1] + b"?")
    for file, harm in itertools.product(list(path.iterdir()), harms):
        whole = file.read_bytes()
        file.write_bytes(harm(whole))
        with pytest.raises(foveal.InputError, match="is damaged"):
            fit()
        file.write_bytes(whole)


def test_saving_the_model_removes_the_checkpoint_and_nothing_else(broken, tmp_path):
    path, fit = broken
    (path / "notes.txt").write_text("mine")
    fit().save(tmp_path / "model")
    assert [file.name for file in path.iterdir()] == ["notes.txt"]
    with pytest.raises(foveal.InputError, match="is not a checkpoint"):
        fit()


def test_a_checkpoint_that_cannot_be_written_warns_once(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    (tmp_path / "file").touch()
    graph, keywords = community_graph(60), QUICK | {"method": "mlp"}
    with pytest.warns(UserWarning, match="cannot be written.*the fit goes on") as warned:
        model = foveal.NodeClassifier(**keywords).fit(graph, checkpoint=tmp_path / "file" / "in")
    assert sum("cannot be written" in str(one.message) for one in warned) == 1
    assert_same(model, foveal.NodeClassifier(**keywords).fit(graph))


def test_saves_are_spaced_by_what_they_cost(tmp_path, monkeypatch):
    now, saves = [0], []

    def slow_write(*_given):
        saves.append(now[0])
        now[0] += 1

    monkeypatch.setattr(checkpoint, "REST_PER_SECOND_SPENT", 100)
    monkeypatch.setattr(checkpoint, "monotonic", lambda: now[0])
    monkeypatch.setattr(checkpoint_folder.CheckpointFolder, "write", slow_write)
    kept = checkpoint.Checkpoint(tmp_path)
    with kept.opened(dict):
        for _second in range(250):
            now[0] += 1
            kept.offer(dict)
    assert saves == [2, 103, 204, 253]
