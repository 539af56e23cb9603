import numpy as np
import pytest
from samples import community_graph

import foveal
from foveal.estimators.preparing import ask
from foveal.estimators.settings import Settings
from foveal.methods.label_spreading import LabelSpreading
from foveal.studies.compare import compare

GRAPH, QUICK = community_graph(120), {"epochs": 2, "width": 8}
QUESTION = ask(GRAPH, Settings(options=QUICK))
SPLITS = [(QUESTION.divide("50/20/30", None, seed), seed) for seed in (3, 4)]
METHODS = ["label-spreading", "mlp"]


def test_each_run_is_the_fit_of_that_seed_and_differences_are_paired():
    first, second = compare(QUESTION, SPLITS, METHODS)["methods"]
    fits = [foveal.NodeClassifier(method="mlp", seed=seed, **QUICK) for seed in (3, 4)]
    assert second["runs"] == [one.fit(GRAPH, split="50/20/30").metrics_["test"] for one in fits]
    ours, theirs = (np.array([run["accuracy"] for run in row["runs"]]) for row in (second, first))
    assert second["difference"] == pytest.approx(ours.mean() - theirs.mean())
    assert second["difference_spread"] == pytest.approx((ours - theirs).std(ddof=1))
    assert second["weights"] == sum(one.numel() for one in fits[0].module_.parameters())


def test_a_method_that_refuses_is_a_row_with_its_reason(monkeypatch):
    def refuse(*_):
        raise foveal.InputError("not for this data")

    monkeypatch.setattr(LabelSpreading, "fit", refuse)
    result = compare(QUESTION, SPLITS, METHODS, "macro_f1")
    assert result["methods"][0] == {"method": "label-spreading", "error": "not for this data"}
    assert result["reference"] == "mlp"
    with pytest.raises(foveal.InputError, match="no score 'rmse'"):
        compare(QUESTION, SPLITS, METHODS, "rmse")
