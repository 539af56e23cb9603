import json
from pathlib import Path

import pytest
from samples import community_tables

import foveal
from foveal.cli.app import main


def test_explain_writes_lines_or_a_page_or_nothing(tmp_path, monkeypatch, capsys):
    def run(options):
        with pytest.raises(SystemExit) as stop:
            main(
                [
                    "explain",
                    "model",
                    str(tmp_path / "nodes.csv"),
                    *f"--edges edges.csv {options}".split(),
                ]
            )
        return stop.value.code

    def lines(name):
        return [json.loads(line) for line in Path(name).read_text().splitlines()]

    monkeypatch.chdir(tmp_path)
    nodes, edges = community_tables(20)
    nodes.write_csv("nodes.csv")
    edges.write_csv("edges.csv")
    graph = foveal.read("nodes.csv", edges="edges.csv", target="label")
    model = foveal.NodeClassifier(method="field", epochs=1, width=8).fit(graph)
    model.save("model")

    assert run("--out all.jsonl") == run("--item n7 --item n2 --out two.jsonl") == 0
    every = lines("all.jsonl")
    assert [one["prediction"] for one in every] == model.predict(graph).tolist()
    assert lines("two.jsonl") == [every[7], every[2]]
    assert run("--item n7 --out one.html") == 0
    page = Path("one.html").read_text("utf-8")
    assert "n7" in page and "Explanations for nodes.csv" in page

    before = set(Path().iterdir())
    assert run("--item n7 --item nobody --out two.jsonl") == run("--out all.csv") == 2
    errors = capsys.readouterr().err
    assert "no item 'nobody'" in errors and "ends in .jsonl or .html" in errors
    assert set(Path().iterdir()) == before
    assert len(lines("two.jsonl")) == 2
