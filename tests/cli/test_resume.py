import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from foveal.errors import InputError
from foveal.estimators import fitting
from foveal.estimators.folder import check_destination
from foveal.training.loop import Trainer

FIT = "fit nodes.csv --edges edges.csv --target label --patience 0 --threads 1"
SHORT = f"{FIT} --method mlp --epochs 3 --out model"


def results(folder):
    return [Path(folder, name).read_bytes() for name in ("weights.safetensors", "metrics.json")]


@pytest.mark.parametrize("flag", ["--resume", "--force"])
def test_a_stopped_fit_is_resumed_or_forced_but_not_lost(run, monkeypatch, flag):
    def stopped(*given, **more):
        return Trainer(*given, **more, watch=lambda _curve: signal.raise_signal(signal.SIGTERM))

    with monkeypatch.context() as patch:
        patch.setattr(fitting, "Trainer", stopped)
        assert "run the same command with --resume" in run(SHORT, 143).err
    assert "go on with --resume, or start afresh with --force" in run(SHORT, 2).err
    assert "epochs 3 (now 4)" in run(f"{SHORT} --epochs 4 --resume", 2).err
    assert ("going on after epoch 1" in run(f"{SHORT} {flag}").err) == (flag == "--resume")
    assert not Path("model.checkpoint").exists()


def test_resuming_with_no_checkpoint_starts_afresh(run):
    assert "There is no model.checkpoint; starting afresh" in run(f"{SHORT} --resume").err


@pytest.mark.slow
@pytest.mark.parametrize(("number", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_process_resumes_to_the_same_model(run, number, status):
    line = f"{FIT} --method mlp --epochs 600 --refit"
    process = subprocess.Popen(
        [sys.executable, "-m", "foveal", *line.split(), "--out", "model"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not any(Path().glob("model.checkpoint/stage*")):
        time.sleep(0.02)
    os.kill(process.pid, number)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert "Resuming from" in run(f"{line} --out model --resume").err
    run(f"{line} --out unbroken")
    assert results("model") == results("unbroken")


def test_a_mount_point_is_refused_before_the_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(os.path, "ismount", lambda path: path == tmp_path)
    with pytest.raises(InputError, match="mount point"):
        check_destination(tmp_path, force=True)
    check_destination(tmp_path / "model", force=False)
