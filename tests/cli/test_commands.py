import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from samples import community_graph, community_tables, cycles_and_paths

import foveal
from foveal.cli.shared import figure

DATA = "nodes.csv --edges edges.csv"
FIT = f"fit {DATA} --target label --method field --epochs 5"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    foveal.NodeClassifier(method="mlp", epochs=1).fit(community_graph(30)).save(folder)
    return folder


@pytest.fixture
def any_model(run, saved):
    """For tests that need a folder called `model`, and no fit of their own."""
    shutil.copytree(saved, "model")


def refused(run, line, cause):
    before = set(Path().rglob("*"))
    out, err = run(line, status=2)
    errors = [line for line in err.splitlines() if line.startswith("Error: ")]
    assert errors == err.splitlines()[-1:]
    assert cause in errors[0]
    assert not out
    assert set(Path().rglob("*")) == before


def test_fit_predict_and_evaluate_agree(run):
    assert "multi-class classification of 'label'" in run(f"{FIT} --out model").out
    assert "<html" in Path("model/report.html").read_text("utf-8")
    refused(run, f"predict model {DATA} --coverage 0.9 --out out.csv", "again with --coverage")
    run(f"predict model {DATA} --out out.csv")
    table, nodes = pl.read_csv("out.csv"), pl.read_csv("nodes.csv")
    classes = ["blue", "green", "red"]
    assert table.columns == ["id", "prediction", *(f"probability_{name}" for name in classes)]
    assert table["id"].equals(nodes["id"])
    assert table["prediction"].to_list() == [classes[n] for n in table[:, 2:].to_numpy().argmax(1)]
    assert (table["prediction"] == nodes["label"]).mean() > 0.85
    recorded = json.loads(Path("model/metrics.json").read_text())
    scored = json.loads(run(f"evaluate model {DATA} --json").out)
    assert scored == {"part": "test", "rows": 24, **recorded["test"]}


def test_other_data_is_scored_whole_and_needs_no_target_to_be_predicted(run):
    run(f"{FIT} --out model")
    nodes, edges = community_tables(70, seed=3, prefix="m")
    nodes.write_csv("nodes.csv")
    edges.write_csv("edges.csv")
    assert "all 70 labelled rows" in run(f"evaluate model {DATA}").out
    nodes.drop("label").write_csv("nodes.csv")
    run(f"predict model {DATA} --out out.parquet")
    assert len(pl.read_parquet("out.parquet")) == 70
    refused(run, f"evaluate model {DATA}", "no column 'label'")


def test_a_new_process_predicts_the_same_without_the_slow_imports(run):
    run(f"{FIT} --out model")
    script = (
        "import sys; from foveal.cli.app import main\n"
        "try: main()\n"
        "finally: assert not {*'sklearn torch_geometric jinja2 networkx'.split(),"
        "'scipy.stats', 'scipy.optimize'} & set(sys.modules)"
    )
    arguments = f"predict model {DATA} --out out.csv --batch-size 1 --threads 1".split()
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    here = foveal.load("model").predict_proba(foveal.read("nodes.csv", edges="edges.csv"))
    np.testing.assert_allclose(pl.read_csv("out.csv")[:, 2:], here, atol=1e-5)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "foveal", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "numba", "numpy", "polars", "sklearn"}


def test_whole_graphs(run):
    for table, name in zip(cycles_and_paths(), ("graphs", "atoms", "bonds"), strict=True):
        table.write_csv(f"{name}.csv")
    data = "graphs.csv --nodes atoms.csv --edges bonds.csv"
    run(f"fit {data} --target shape --method drgnn --width 8 --depth 2 --epochs 2 --out model")
    run(f"predict model {data} --out out.csv")
    assert pl.read_csv("out.csv")["id"].to_list() == [f"g{number}" for number in range(60)]
    refused(run, f"predict model {DATA} --out other.csv", "the model predicts whole graphs")


def test_links(run):
    pl.read_csv("edges.csv").head(300).write_csv("pairs.csv")
    data = "pairs.csv --pairs --nodes nodes.csv --edges edges.csv"
    assert "non-links were sampled" in run(f"fit {data} --epochs 2 --out model").err
    recorded = json.loads(Path("model/metrics.json").read_text())["test"]
    assert json.loads(run(f"evaluate model {data} --json").out) == {
        "part": "test",
        "rows": 60,
        **recorded,
    }
    run(f"predict model {data} --out out.csv")
    assert pl.read_csv("out.csv").shape == (300, 4)


def test_several_targets_are_named_in_the_columns(run):
    run(f"fit {DATA} --target a --target b --method mlp --epochs 1 --coverage 0.9 --out model")
    run(f"predict model {DATA} --out out.csv")
    names = [f"{target}_{end}" for target in "ab" for end in ("prediction", "lower", "upper")]
    assert pl.read_csv("out.csv").columns == ["id", *names]
    refused(run, f"predict model {DATA} --coverage 0.99 --out more.csv", "99 calibration rows")


def test_tune_ends_in_a_model_whose_sets_are_json_lists(run):
    pytest.importorskip("optuna")
    line = FIT.replace("fit", "tune", 1) + " --method mlp --trials 2 --coverage 0.9 --out model"
    assert "Best of 2 trials" in run(line).out
    assert Path("model.journal").is_file()
    run(f"predict model {DATA} --coverage 0.85 --out out.csv")
    model = foveal.load("model")
    sets = model.predict_set(foveal.read("nodes.csv", edges="edges.csv"), 0.85)
    written = map(json.loads, pl.read_csv("out.csv")["classes"])
    assert list(written) == [model.classes_[members].tolist() for members in sets]


def test_compare_prints_the_best_method_first(run):
    line = f"compare {DATA} --target label --method mlp --method label-spreading --epochs 1 --cv 2"
    rows = [row.split() for row in run(line).out.splitlines()[2:]]
    assert [row[0] for row in rows] == ["label-spreading", "mlp"]
    scored = json.loads(run(f"{line} --json").out)["methods"][1]
    assert float(rows[0][1]) == pytest.approx(scored["score"], abs=1e-3)
    assert float(rows[0][4]) == pytest.approx(scored["difference"], abs=1e-3)


def test_scores_of_any_size_are_readable():
    shown = [figure(value) for value in (0.9, 999.96, 6297.2, 123456.7, 1e20)]
    assert shown == ["0.9000", "1000", "6297", "123457", "1.000e+20"]


def test_flags_win_over_the_config_file(run):
    Path("more.toml").write_text("epochs = 9\ndropout = 0.25\n")
    run(f"{FIT} --method mlp --config more.toml --out model")
    options = json.loads(Path("model/model.json").read_text())["options"]
    assert (options["epochs"], options["dropout"]) == (5, 0.25)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit absent.csv --edges edges.csv --target label", "absent.csv"),
        (f"fit {DATA} --target lable", "did you mean 'label'"),
        (f"fit {DATA}", "--target"),
        (f"{FIT} --method drgnn", "not for node-level data"),
        (f"{FIT} --method feild", "did you mean 'field'"),
        (f"{FIT} --split 50/20", "three shares"),
        (f"{FIT} --split time:when", "no column 'when'"),
        (f"{FIT} --split absent.csv", "absent.csv"),
        (f"{FIT} --fold 3", "no fold '3'"),
        (f"{FIT} --width 0", "'width' must be"),
        (f"{FIT} --seed -1", "seed"),
        (f"{FIT} --weight a", "must be 0 or more"),
        (f"{FIT} --config nodes.csv", "not valid TOML"),
    ],
)
def test_wrong_input_gives_one_line_and_no_output(run, line, cause):
    refused(run, f"{line} --out model", cause)


def test_debug_shows_the_traceback(run):
    with pytest.raises(foveal.InputError):
        run(f"fit {DATA} --out model --debug")


@pytest.mark.parametrize("file", ["model.json", "weights.safetensors", "metrics.json"])
def test_a_truncated_model_folder_is_refused(run, any_model, file):
    path = Path("model", file)
    path.write_bytes(path.read_bytes()[:-20])
    refused(run, f"predict model {DATA} --out out.csv", "copy the folder again")
    path.unlink()
    refused(run, f"predict model {DATA} --out out.csv", file)


def test_a_newer_format_is_refused(run, any_model):
    Path("model/model.json").write_text('{"format_version": 2}')
    refused(run, f"evaluate model {DATA}", "upgrade Foveal")


def test_a_model_is_replaced_only_by_force_and_nothing_else_is_lost(run, any_model):
    Path("model/notes.txt").write_text("mine")
    refused(run, f"{FIT} --out model", "--force")
    run(f"{FIT} --epochs 1 --out model --force")
    assert foveal.load("model").method == "field"
    assert Path("model/notes.txt").read_text() == "mine"
    refused(run, f"{FIT} --out nodes.csv --force", "not a model folder")
    refused(run, f"{FIT} --out . --force", "current folder")


def test_a_failed_save_leaves_the_old_model_whole(run, any_model, monkeypatch):
    def full_disk(*_arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    refused(run, f"{FIT} --epochs 1 --out model --force", "No space left")
    assert foveal.load("model").method == "mlp"


@pytest.mark.filterwarnings("always::UserWarning")
@pytest.mark.parametrize(
    ("method", "flag", "is_idle"),
    [
        ("mlp", "--effort low", True),
        ("mlp", "--activation linear", True),
        ("mlp", "--field-size 4", True),
        ("pagerank-field", "--field-size 4", False),
    ],
)
def test_a_flag_that_the_method_does_not_read_is_pointed_out(run, method, flag, is_idle):
    line = f"fit nodes.csv --edges edges.csv --target label --epochs 1 --method {method} {flag}"
    said = run(f"{line} --out model").err
    assert (f"Warning: {flag.split()[0]} has no effect on '{method}'" in said) == is_idle
