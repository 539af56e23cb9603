import json

import numpy as np
import pytest
from report_cost import generated_explanation, generated_report
from reports.browser import CHROMIUM, chromium
from reports.builders import HOSTILE, hostile, small_field, whole_graph

from foveal.reports.pages import explanations_page
from foveal.reports.report import report_page

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
PHONE = 360


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


def visit(tab, folder, page, scripts):
    path = folder / "page.html"
    path.write_text(page, encoding="utf-8")
    tab.open(path, PHONE)
    tab.run("document.querySelectorAll('details').forEach((one) => one.open = true)")
    assert tab.run("[window.broken, document.images.length]") == [None, 0]
    assert tab.run("document.scripts.length") == scripts
    assert tab.run("document.querySelectorAll('[onerror], [onmouseover]').length") == 0
    assert tab.run("getComputedStyle(document.body).margin") == "0px"
    assert tab.run("document.documentElement.scrollWidth") <= PHONE
    assert tab.requests == [path.as_uri()]
    assert not tab.complaints


def search(tab, query):
    box = "document.querySelector('input')"
    tab.run(f"{box}.value = {json.dumps(query)}; {box}.dispatchEvent(new Event('input'))")
    return visible(tab)


def visible(tab):
    return tab.run(
        "[...document.querySelectorAll('h3')].filter((h) => h.checkVisibility())"
        ".map((h) => h.textContent)"
    )


@pytest.mark.parametrize("task", ["multiclass", pytest.param("regression", marks=pytest.mark.slow)])
def test_a_report_shows_hostile_text_as_text_and_fits_a_phone(tab, tmp_path, task):
    visit(tab, tmp_path, report_page(generated_report(task, 300, 7, 7, hostile)), scripts=0)
    text = tab.run("document.body.innerText")
    assert all(one in text for one in HOSTILE[:4])


def test_explanations_with_hostile_ids_can_be_found(tab, tmp_path):
    items = [
        *(small_field(one) for one in HOSTILE),
        generated_explanation(np.random.default_rng(0), 30, hostile, hostile(2)),
        whole_graph([1.0, -2.0, 0.5, 0.1], smiles="C[C@H](N)O"),
        whole_graph([1.0, -2.0], [(0, 1)]),
    ]
    visit(tab, tmp_path, explanations_page(items, HOSTILE[1]), scripts=1)
    assert len(visible(tab)) == len(items)
    for one in HOSTILE[:4]:
        assert search(tab, one)[0] == one
    assert len(search(tab, "LONGLONG")) == 1
    assert not tab.complaints


def test_search_puts_the_exact_id_first_and_pages_through_the_rest(tab, tmp_path):
    ids = [str(number) for number in range(45, 0, -1)]
    visit(tab, tmp_path, explanations_page(map(small_field, ids), "ids"), scripts=1)
    assert visible(tab) == ids[:20]
    assert search(tab, " 5 ") == ["5", "45", "35", "25", "15"]
    assert search(tab, "nothing") == []
    assert tab.run("document.querySelector('output').textContent") == "No id matches"
    assert search(tab, "") == ids[:20]
    tab.run("for (const _ of [1, 2]) document.querySelector('button').click()")
    assert visible(tab) == ids
    assert tab.run("document.querySelector('button').checkVisibility()") is False
    assert not tab.complaints


def test_the_policy_stops_a_script_that_got_into_a_page(tab, tmp_path):
    path = tmp_path / "page.html"
    page = explanations_page([], "none").replace("<main>", f"<main>{HOSTILE[0]}")
    path.write_text(page, encoding="utf-8")
    tab.open(path)
    assert tab.run("window.broken") is None
    assert "Content Security Policy" in str(tab.complaints)
