import json
import subprocess
import sys

import pytest

from foveal.cli.app import main

NODES = """id,age,plan,site,label
a,31,free,x,yes
b,45,pro,x,yes
c,4O,free,x,no
d,28,pro,x,no
e,52,free,x,
"""
EDGES = "source,target,weight\na,b,1.5\nb,c,2\nc,d,4\nb,a,1.5\n"


@pytest.fixture
def inspect(tmp_path, capsys):
    def run(*options, nodes=NODES, status=0):
        (tmp_path / "nodes.csv").write_text(nodes)
        (tmp_path / "edges.csv").write_text(EDGES)
        files = [str(tmp_path / "nodes.csv"), "--edges", str(tmp_path / "edges.csv")]
        with pytest.raises(SystemExit) as stop:
            main(["inspect", *files, *options])
        assert stop.value.code == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def test_json(inspect):
    summary = json.loads(inspect("--target", "LABEL", "--ignore", "plan", "--json"))
    sizes = [summary[name] for name in ("level", "graphs", "nodes", "edges", "components")]
    assert sizes == ["node", 1, 5, 3, 2]
    assert summary["columns"] == {
        "age": "number",
        "label": "target",
        "plan": "ignored",
        "site": "constant",
        "weight": "number",
    }
    assert summary["degrees"] == {"min": 0, "median": 1, "mean": 1.2, "max": 2}
    assert summary["target"]["classes"] == {"no": 2, "yes": 2}
    assert summary["target"]["homophily"] == pytest.approx({"edge": 2 / 3, "adjusted": 1 / 3})
    assert "'4O' (node 'c')" in summary["warnings"][0]


def test_text(inspect):
    printed = inspect("--target", "label")
    for part in (
        "5 (1 isolated)",
        "number      age, weight",
        "binary classification of 'label': 'yes' (positive) or 'no'",
        "no: 2 (50.0%), yes: 2 (50.0%)",
        "66.7% of edges join the same class",
        "Column 'site' is left out",
        "too few rows to split",
    ):
        assert part in printed
    assert "name one with --target" in inspect()


def test_user_text_is_shown_and_not_obeyed(inspect):
    nodes = NODES.replace("plan", "[bold]plan").replace("yes", "\x1b[2Jyes")
    printed = inspect("--target", "label", nodes=nodes)
    assert "[bold]plan" in printed and "\\x1b[2Jyes" in printed and "\x1b" not in printed


def test_a_bad_label_is_one_error_with_its_row(inspect):
    error = inspect("--target", "age", status=2)
    assert error.count("\n") == 1 and "column 'age' has '4O' (data row 3)" in error


def test_heavy_libraries_load_late_or_never(tmp_path):
    (tmp_path / "edges.csv").write_text(EDGES)
    code = """
import sys
from foveal.cli.inspect import inspect
assert not {"polars", "numpy", "numba", "torch"} & set(sys.modules)
import typer
program = typer.Typer()
program.command()(inspect)
program([sys.argv[1], "--json"], standalone_mode=False)
assert not {"torch", "sklearn"} & set(sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "edges.csv"])
    assert json.loads(printed)["nodes"] == 4
