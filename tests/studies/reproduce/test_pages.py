import numpy as np
import pytest
from scipy import stats

from foveal.studies.reproduce.catalogue import EXHIBITS
from foveal.studies.reproduce.pages import footing, pooled
from foveal.studies.reproduce.pages.cells import Cell, half_interval
from foveal.studies.reproduce.pages.claim import CHANGED, FAILED, HELD, UNMEASURED
from foveal.studies.reproduce.pages.drgnn_depth import weights_at
from foveal.studies.reproduce.protocols import Protocols
from foveal.studies.reproduce.published import DRGNN_TABLE_1, GRARF_TABLE_2

NCI1 = {"features": 37, "classes": 2}


def filled(name, result):
    """`result(key, repeat)` gives a run's result, or None where the run is missing."""
    return {
        key: Cell(runs, {r.repeat: {"result": one} for r in runs if (one := result(key, r.repeat))})
        for key, runs in EXHIBITS[name].wanted(Protocols("small")).items()
    }


def verdicts(name, result):
    claims = EXHIBITS[name].claims(filled(name, result), name)
    return [[case.verdict for case in claim.cases] for claim in claims]


def text_of(name, cells):
    return "\n".join(EXHIBITS[name].page(cells).blocks)


@pytest.mark.parametrize("name", EXHIBITS)
def test_a_page_is_drawn_without_any_run(name):
    assert "nan" not in text_of(name, filled(name, lambda *_: None))
    if EXHIBITS[name].claims:
        assert {one for claim in verdicts(name, lambda *_: None) for one in claim} == {UNMEASURED}


def test_a_table_says_how_many_runs_a_cell_has_and_which_are_missing():
    def result(key, seed):
        return {"test": 80 + seed} if key == ("cora", "gcn") and seed in (0, 2, 4) else None

    cells = filled("grarf-table-2", result)
    text = text_of("grarf-table-2", cells)
    assert "| 82.00 ± 2.00 (3 of 10) | not run (0 of 10) |" in text
    assert "| *87.40 ± 0.36* |" in text
    assert "rebuilt" not in text
    assert "| Cora, GCN | 3 | 1, 3, 5, 6, 7, 8, 9 |" in footing.missing_runs(cells)[1]


def test_a_table_names_the_runs_that_were_still_gaining_at_the_end():
    def result(key, seed):
        return {"test": 80, "best_epoch": 270 + seed if key == ("pubmed", "gin") else 1}

    text = text_of("grarf-table-2", filled("grarf-table-2", result))
    assert "might help: GIN on PubMed (2 of 3)." in text
    early = filled("grarf-table-2", lambda *_: {"test": 80, "best_epoch": 1})
    assert "might help" not in text_of("grarf-table-2", early)


def test_a_target_missed_by_less_than_the_rounding_shows_as_missed():
    cells = filled("drgnn-table-1", lambda _key, fold: {"test": 81.068 + (-1) ** fold})
    assert "| 81.07 | -0.002 | **no** |" in text_of("drgnn-table-1", cells)


def test_another_copy_of_ppi_is_marked(monkeypatch):
    monkeypatch.setattr("foveal.studies.reproduce.protocols.source_of", lambda _: "12 nodes")
    for name in ("grarf-table-1", "grarf-table-2"):
        assert "| PPI (rebuilt copy) |" in text_of(name, filled(name, lambda *_: None))


def test_intervals_are_students():
    values = [80.0, 83.0, 81.5]
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert half_interval(values) == pytest.approx((high - low) / 2)


def test_grarfs_own_table_meets_the_rules_and_a_weak_grarf_does_not():
    def printed(key, _seed):
        return {"test": GRARF_TABLE_2[key].mean if key in GRARF_TABLE_2 else 0.1}

    def weak(key, seed):
        if (key, seed) == (("pubmed", "field"), 2):
            return None
        if key[1] == "grarf":
            return {"test": 50}
        return {"test": 95} if key == ("cora", "field") else printed(key, seed)

    assert verdicts("grarf-table-2", printed) == [[HELD] * n for n in (5, 3, 2, 5)]
    mixed = [CHANGED, FAILED, UNMEASURED, FAILED, FAILED]
    assert verdicts("grarf-table-2", weak) == [mixed, mixed[:3], mixed[3:], mixed]


def test_each_noise_experiment_is_judged_by_its_own_scores():
    def result(key, _seed):
        noise, amount, method = key
        if method == "mlp":
            return {"test": 75}
        harm = {"noise": (8, 8, 1, 1), "stretch": (8, 2, 2, 1)}[noise]
        return {"test": 87 - amount * harm[("gcn", "gat", "grarf", "field").index(method)]}

    assert verdicts("grarf-figure-3", result) == [[HELD, CHANGED], [HELD, FAILED]]


def test_attention_and_fields_are_pooled_over_seeds_and_judged():
    def result(key, seed):
        if key[1:] == (0, "gat"):
            spreads = np.array([0.3, 0.5, 1, 1.5, 2, 3])
            rows = [[d, 20, *(spreads / (d + 1))] for d in range(1, 6)]
            return {"attention": {"bound": 1.0 + seed, "degrees": rows}}
        if key[2] == "gat":
            bins = {"true": [9, 1] + [0] * 48, "noise": [16, 4] + [0] * 48}
            return {"attention": dict.fromkeys(("2", "5", "10"), bins)}
        noisy = {"grarf": (20, 22), "field": (2, 12)}[key[2]]
        return {"fields": [[2, 10, 10, 40, noisy[0]], [12, 10, 60, 40, noisy[1]]]}

    cells = filled("grarf-figure-4", result)
    assert pooled.energy_bound(cells["noise", 0, "gat"]) == 3
    assert pooled.overlap(cells["noise", 1, "gat"], 5) == pytest.approx(0.9)
    assert pooled.field_noise(cells["noise", 1, "field"], {"": 1})[""] == (60, 0.5, 4, 0.175)
    assert "| 10–14 | 30 | 50.0% | 4.0 | 55.0% |" in text_of("grarf-figure-4", cells)
    assert verdicts("grarf-figure-4", result) == [[HELD], [FAILED], [HELD], [CHANGED], [HELD]]


@pytest.mark.parametrize(("short", "met"), [(0, [1] * 5), (3, [1, 1, 0, 1, 1]), (4.3, [0] * 5)])
def test_drgnns_target_is_two_points_on_nci1_and_a_deviation_elsewhere(short, met):
    def result(key, fold):
        return {"test": DRGNN_TABLE_1[key].mean - short + 4 * (-1) ** fold}

    assert verdicts("drgnn-table-1", result)[0] == [HELD if one else FAILED for one in met]
    assert text_of("drgnn-table-1", filled("drgnn-table-1", result)).count("| yes |") == 2 * sum(
        met
    )


def test_drgnns_own_table_meets_the_rules_on_rivals_and_variants():
    def result(key, fold):
        return {"test": DRGNN_TABLE_1[key].mean + 0.5 * (-1) ** fold}

    # A lead that is the same on every fold, as on MUTAG here, is beyond doubt.
    rest = [[HELD] * 3, [HELD] * 2, [HELD] * 2, [FAILED, HELD, HELD, HELD, HELD]]
    assert verdicts("drgnn-table-1", result)[1:] == rest


def test_curves_are_judged_by_when_they_turn_up():
    def result(key, _seed):
        if key[1] == "count":
            return NCI1
        epochs, turn = np.arange(200), 50 + 5 * key[1] if key[0] == "linear" else 150 - 5 * key[1]
        noise = 0.01 * (-1) ** epochs * (key[0] == "linear")
        losses = 0.5 + 0.02 * key[1] * 0.5**epochs + 0.01 * (epochs - turn).clip(0) + noise
        return {"val_losses": losses.tolist()}

    expected = [[HELD] * 2, [HELD] * 2, [HELD], [HELD, FAILED], [HELD], [CHANGED]]
    assert verdicts("drgnn-figure-1", result) == expected


def test_weights_grow_as_the_equations_say():
    counted, m = Cell([], {0: {"result": NCI1}}), 150
    cell, first = 2 * m * m + m, 2 * 37 * m + m
    three, six = weights_at(3, counted), weights_at(6, counted)
    assert three.convolutions_shared == six.convolutions_shared == first + cell + 2 * m
    assert six.convolutions_unshared == first + 5 * cell + 6 * 2 * m
    assert six.model_shared - three.model_shared == 3 * (6 * m * m + 2 * 3 * m)
