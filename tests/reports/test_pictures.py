import json
import math
import subprocess
import sys
from dataclasses import replace
from itertools import count, pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from report_cost import generated_explanation
from reports.builders import HOSTILE, Parsed, hostile, small_field, whole_graph

from foveal.errors import InputError
from foveal.reports import text
from foveal.reports.drawings import draw
from foveal.reports.explanation import Contribution, Explanation
from foveal.reports.layout import HEIGHT, WIDTH
from foveal.reports.pages import MOST_ITEMS, explanations_page
from foveal.reports.pictures import card_of

FAILED = Explanation("m", None, "y", math.nan, math.nan, (), {}, error="unreadable SMILES")


def test_json_has_the_documented_form():
    record = replace(small_field(), prediction=np.int64(3)).to_json()
    assert json.loads(json.dumps(record)) == record
    assert list(record) == [
        "id", "prediction", "target", "score", "base", "field", "other", "approximate", "columns"
    ]  # fmt: skip
    assert record["field"][2] == {"id": "C", "hop": 2, "via": "B", "contribution": 1.25}
    assert FAILED.to_json()["score"] is None
    assert FAILED.to_json()["error"] == "unreadable SMILES"


def test_repr_names_the_strongest_first():
    assert repr(small_field()) == (
        "<Explanation of 'A': 'fraud' is 'yes' (91%); "
        "score 1.75 = base 0.25, 'C' +1.25, 'A' +0.5, 'D' -0.5, trees +0.25>"
    )


def test_importing_an_explanation_imports_no_library():
    code = "import sys, foveal.reports.explanation; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"jinja2", "numpy", "rdkit", "torch"} & set(loaded)


def test_a_relay_is_drawn_faintly_and_has_no_line_in_the_sum():
    card = card_of(small_field())
    assert {dot.node.id: dot.fill for dot in card.drawing.dots}["B"] == "#fff"
    assert [caption.lines for caption in card.drawing.captions if caption.faint] == [["B"]]
    assert [(line.name, line.note, line.value) for line in card.lines] == [
        ("C", "yes", "+1.25"),
        ("A", "centre", "+0.50"),
        ("D", "no", "−0.50"),
        ("", "trees", "+0.25"),
        ("", "starting point", "+0.25"),
    ]


@pytest.mark.parametrize("seed", range(2))
def test_a_large_field_shows_its_strongest_with_their_paths_and_still_adds_up(seed):
    explanation = generated_explanation(np.random.default_rng(seed), 300)
    card = card_of(explanation)
    drawn = {dot.node.id: dot.node for dot in card.drawing.dots}
    assert len(drawn) <= 16
    assert max(explanation.field, key=lambda one: abs(one.contribution)).id in drawn
    assert all(one.via in drawn for one in drawn.values() if one.hop)
    assert "weaker nodes hold" in card.rest
    total = sum(float(line.value.replace("−", "-")) for line in card.lines)
    assert total == pytest.approx(explanation.score, abs=0.005 * len(card.lines))
    points = np.array([dot[:2] for dot in card.drawing.dots])
    assert ((points > 0) & (points < (WIDTH, HEIGHT))).all()
    assert np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, 1].min() > 15


def test_unlisted_nodes_join_the_weaker_ones_and_only_a_telling_remainder_is_shown():
    def notes(remainder):
        other = {"other nodes": 0.5, "remainder": remainder}
        one = replace(whole_graph(range(1, 11)), other=other)
        return {line.note: line.value for line in card_of(one).lines if not line.name}

    assert notes(0.1) == {"all weaker nodes": "+1.5", "starting point": "0.0"}
    assert notes(1.0)["remainder"] == "+1.0"


def test_a_pair_has_two_centres():
    pair = replace(small_field(), field=(*small_field().field, Contribution("E", 0, None, 0.0)))
    assert draw(pair).pair
    assert not draw(small_field()).pair


def test_a_large_graph_is_drawn_around_its_strongest_node():
    drawing = draw(whole_graph([float(n == 700) + 1e-3 for n in range(999)], pairwise(range(999))))
    assert len(drawing.dots) <= 70
    assert {"699", "700", "701"} <= {dot.node.id for dot in drawing.dots}


def test_a_molecules_atoms_are_shaded_by_their_numbers():
    drawing = draw(whole_graph([0.1, 0.0, -1.0], smiles="CCO"))
    assert drawing.named[0][0] == "O, atom 2"
    [(x, y, *_)] = [letter for letter in drawing.skeleton.letters if letter[3] == "O"]
    nearest = min(drawing.dots, key=lambda dot: math.hypot(dot.x - x, dot.y - y))
    assert nearest.node.id == "2"
    assert nearest.fill[1:3] > nearest.fill[5:7]
    assert drawing.skeleton.lines.count("M") >= 2


def test_without_rdkit_a_molecule_is_drawn_as_a_graph(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    assert draw(whole_graph([0.1, 0.0, -1.0], [(0, 1), (1, 2)], "CCO")).kind == "graph"


@pytest.mark.parametrize(
    "explanation",
    [
        generated_explanation(np.random.default_rng(0), 12, hostile, hostile(1)),
        whole_graph(range(7), pairwise(range(7)), name=hostile),
        whole_graph([1.0, 2.0], smiles="*C |$<img src=x onerror=1>;$|"),
        whole_graph([1.0], smiles=HOSTILE[0]),
        whole_graph([1.0], smiles=HOSTILE[5]),
        whole_graph([1.0, -1.0], smiles="[Na+].[Cl-]"),
        whole_graph([1.0, math.nan, math.inf], [(0, 0)]),
        whole_graph([0.0, 0.0]),
        whole_graph([]),
        replace(small_field(), field=(Contribution("A", 1, "B", 1), Contribution("B", 1, "A", 1))),
        replace(small_field(""), prediction=True),
        replace(FAILED, id=HOSTILE[1], error=HOSTILE[0]),
    ],
    ids=lambda _: "",
)
def test_odd_explanations_draw_as_well_formed_and_inert_markup(explanation):
    svg, html = explanation._repr_svg_(), explanation._repr_html_()
    ElementTree.fromstring(svg.encode())
    for markup in (svg, html):
        parsed = Parsed(markup)
        assert not parsed.tags & {"script", "img", "style"}
        assert not [name for name in parsed.attributes if name.startswith("on")]
        assert '"nan' not in markup
        assert len(markup) < 20_000
    assert svg == explanation._repr_svg_()


def test_a_page_refuses_too_many_without_reading_them_all():
    with pytest.raises(InputError, match=r"--item.*\.jsonl"):
        explanations_page((small_field() for _ in count()), "endless")
    assert MOST_ITEMS >= 2708


@pytest.mark.parametrize(
    ("shown", "wanted"),
    [
        (text.percent(0.9999), ">99%"),
        (text.percent(0.0001), "<1%"),
        (text.number(1234567.8), "1,234,568"),
        (text.number(-0.012345), "−0.0123"),
        (text.signed(-0.0001, 1.0), "0.00"),
        (text.label("3.5e+05"), "label 350,000"),
        (text.cut("a" * 50 + "xyz", 10), "aaaaaa…xyz"),
        (text.cut("a\u202eb\n"), r"a\u202eb\n"),
    ],
)
def test_wording(shown, wanted):
    assert shown == wanted
