"""The order of rows and columns in the files does not reach a saved model's predictions."""

import numpy as np
import polars as pl
import pytest

import foveal


def shuffled(frame, rng):
    return frame[rng.permutation(frame.height)][:, rng.permutation(frame.width).tolist()]


@pytest.mark.parametrize("method", ["grarf", "drgnn"])
def test_shuffled_files_give_the_same_predictions(tmp_path, method):
    rng = np.random.default_rng(0)
    ids = np.array([f"n{number}" for number in range(120)])
    # Few distinct values, so that the field's choices meet ties.
    nodes = pl.DataFrame({"id": ids, "x": rng.integers(3, size=120), "c": rng.choice([*"pq"], 120)})
    sources = rng.integers(120, size=300)
    targets = sources // 4 * 4 + rng.integers(4, size=300)
    edges = pl.DataFrame({"source": ids[sources], "target": ids[targets], "w": rng.random(300)})
    if method == "grarf":
        estimator = foveal.NodeClassifier
        tables = {"data": nodes.with_columns(y=rng.choice([*"uv"], 120)), "edges": edges}
    else:
        estimator = foveal.GraphClassifier
        tables = {
            "data": pl.DataFrame({"id": range(30), "y": rng.choice([*"uv"], 30)}),
            "nodes": nodes.with_columns(graph=np.arange(120) // 4),
            "edges": edges.with_columns(graph=sources // 4),
        }

    def read(frames):
        for name, frame in frames.items():
            frame.write_csv(tmp_path / f"{name}.csv")
        return foveal.read(**{name: tmp_path / f"{name}.csv" for name in frames})

    data = read(tables)
    estimator(method=method, epochs=2, width=8).fit(data, target="y").save(tmp_path / "model")
    model = foveal.load(tmp_path / "model")
    other = read({name: shuffled(frame, rng) for name, frame in tables.items()})
    expected = model.predict_proba(data)[data.ids.arg_sort()]
    assert expected.std(axis=0).min() > 1e-4
    np.testing.assert_allclose(
        model.predict_proba(other)[other.ids.arg_sort()], expected, atol=1e-5
    )
