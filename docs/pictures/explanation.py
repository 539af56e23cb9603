"""Draws `explanation.svg`, beside this file, from the demo's synthetic accounts."""

from pathlib import Path

import foveal
from foveal.studies.accounts import make_accounts

nodes, edges = make_accounts()
graph = foveal.read(nodes, edges=edges)
model = foveal.NodeClassifier(method="field", seed=0, threads=1).fit(graph, target="fraud")
picture = model.explain(graph, "A-1654")._repr_svg_()
Path(__file__).with_suffix(".svg").write_text(picture.strip() + "\n", encoding="utf-8")
