import re
import sys

import polars as pl
import pytest

from foveal.cli import demo
from foveal.studies import accounts, series


def printed_scores(out, name):
    return [float(score) for score in re.findall(rf"{name} ([\d.]+)", out)]


@pytest.mark.slow
def test_the_models_beat_their_baselines(tmp_path, capsys):
    demo.demo(tmp_path)
    out = capsys.readouterr().out
    with_graph, alone = printed_scores(out, "ROC AUC")
    assert with_graph > alone + 0.1
    model, mean = printed_scores(out, "RMSE")
    assert model < 0.85 * mean


def test_both_parts_run_on_a_little_of_their_data(tmp_path, monkeypatch, capsys):
    molecules, tables = series.chembl_series(), accounts.make_accounts(120)
    assert molecules.shape == (1017, 3)
    assert molecules.row(0) == (1520012, "O=S(=O)(Nc1cccs1)c2ccc(Oc3ccccc3c4ccccc4)c(c2)C#N", 5.48)
    monkeypatch.setattr(series, "chembl_series", lambda: molecules[::50])
    monkeypatch.setattr(accounts, "make_accounts", lambda: tables)
    monkeypatch.setattr(demo, "_OPTIONS", {"effort": "low", "epochs": 1, "width": 8, "depth": 1})
    demo.demo(tmp_path)
    out = capsys.readouterr().out
    assert "synthetic" in out and "ChEMBL" in out
    assert len(printed_scores(out, "ROC AUC")) == len(printed_scores(out, "RMSE")) == 2
    for folder, rows in ((tmp_path, 120), (tmp_path / "molecules", 21)):
        assert len(pl.read_csv(folder / "predictions.csv")) == rows
        assert (folder / "model" / "report.html").is_file()


def test_without_rdkit_the_second_part_is_skipped(monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    monkeypatch.setattr(demo, "_accounts", lambda out: None)
    demo.demo(tmp_path)
    assert "needs RDKit" in capsys.readouterr().out and not list(tmp_path.iterdir())
