"""The names of the encoded columns."""

import numpy as np
import polars as pl

import foveal
from foveal.features.encoder import FeatureEncoder

EDGES = pl.DataFrame({"source": [0, 1], "target": [1, 2]})


def named(data):
    encoder = FeatureEncoder.fit(data, np.arange(len(data)))
    return dict(zip(encoder.column_names(), encoder.encode(data).x.T.tolist(), strict=True))


def test_each_name_stands_over_its_own_column():
    nodes = {
        "id": [0, 1, 2],
        "age": [1.5, None, 3.5],
        "city": ["oslo", "rome", None],
        "joined": ["2020-01-01", "2021-05-02", "2022-03-09"],
        "member": [True, False, True],
        "place": [[0.5, 1.5], [2.5, 1.0], [0.0, 0.25]],
        "tags": [["a"], ["a", "b"], ["b"]],
    }
    found = named(foveal.read(pl.DataFrame(nodes), edges=EDGES, features=np.eye(3)))
    assert found["feature 2"] == found["city is empty"] == [0, 0, 1]
    assert found["age is empty"] == found["city=rome"] == [0, 1, 0]
    assert found["member"] == [1, 0, 1] and found["tags has a"] == [1, 1, 0]
    assert found["place[1]"] == [1.5, 1, 0.25]


def test_features_of_structure_and_of_atoms_have_names():
    assert named(foveal.read(EDGES))["triangles"] == [0, 0, 0]
    assert named(foveal.read(["CCO"]))["element=O"] == [0, 0, 1]
