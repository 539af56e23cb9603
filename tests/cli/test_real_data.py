"""Short runs on the published sets. They skip unless FOVEAL_DATA names their folder."""

import json
import os
from pathlib import Path

import pytest

from foveal.cli.app import main

DATA = Path(os.environ.get("FOVEAL_DATA", ""))
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("FOVEAL_DATA" not in os.environ, reason="FOVEAL_DATA is not set"),
]
FACEBOOK = DATA / "musae" / "facebook" / "musae_facebook"


@pytest.mark.parametrize(
    ("data", "options", "least"),
    [
        (["cora"], ["--method", "grarf", "--split", "50/20/30", "--epochs", "15"], 0.8),
        (["cora"], ["--method", "field", "--split", "50/20/30"], 0.85),
        (
            ["nci1"],
            [
                "--method",
                "drgnn",
                "--epochs",
                "3",
                "--split",
                DATA / "splits/NCI1_splits.json",
                "--fold",
                "0",
            ],
            0.65,
        ),
        (
            [
                f"{FACEBOOK}_target.csv",
                "--edges",
                f"{FACEBOOK}_edges.csv",
                "--features",
                f"{FACEBOOK}_features.json",
            ],
            ["--target", "page_type", "--method", "field", "--epochs", "2"],
            0.93,
        ),
    ],
)
def test_fit_and_evaluate(data, options, least, tmp_path, capsys):
    model = tmp_path / "model"
    for line in (["fit", *data, *options, "--out", model], ["evaluate", model, *data, "--json"]):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in line])
        assert stop.value.code == 0
    scored = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert scored["part"] == "test"
    assert scored["accuracy"] > least
