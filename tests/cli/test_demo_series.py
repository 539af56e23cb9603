"""The demo's part on real molecules."""

import sys

from foveal.cli import demo
from foveal.studies.series import chembl_series


def test_each_molecule_of_the_series_has_its_activity():
    series = chembl_series()
    assert series.shape == (1017, 3)
    assert series.row(0) == (1520012, "O=S(=O)(Nc1cccs1)c2ccc(Oc3ccccc3c4ccccc4)c(c2)C#N", 5.48)


def test_without_rdkit_the_part_is_skipped(monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    monkeypatch.setattr(demo, "_accounts", lambda out: None)
    demo.demo(tmp_path)
    assert "needs RDKit" in capsys.readouterr().out and not list(tmp_path.iterdir())
