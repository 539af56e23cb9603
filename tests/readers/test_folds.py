import json

import polars as pl
import pytest

from foveal import InputError, read
from foveal.readers.folds import read_split

GRAPH = read(pl.DataFrame({"source": ["a", "c"], "target": ["b", "d"]}))


def parts(split):
    return [part.tolist() for part in split]


def as_json(train, val, test):
    return {"test": test, "model_selection": [{"train": train, "validation": val}]}


def test_a_table_of_folds(write):
    path = write("s.csv", "id,fold_0,fold_1\nd,train,test\nb,Test,train\na,train,\nc,,val\n")
    assert parts(read_split(path, GRAPH, "fold_0")) == [[0, 3], [], [1]]
    assert parts(read_split(path, GRAPH, "1")) == [[1], [2], [3]]
    with pytest.raises(InputError, match="choose one with --fold"):
        read_split(path, GRAPH, None)
    with pytest.raises(InputError, match="no fold '7'"):
        read_split(path, GRAPH, "7")


def test_a_frame_with_one_fold():
    frame = pl.DataFrame({"id": ["b", "a"], "part": ["train", "test"]})
    assert parts(read_split(frame, GRAPH, None)) == [[1], [], [0]]


def test_json_folds_count_from_zero(write):
    path = write("s.json", json.dumps([as_json([0], [1], [2]), as_json([3, 1], [0], [2])]))
    assert parts(read_split(path, GRAPH, "1")) == [[1, 3], [0], [2]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("s.csv", "id,f\na,train\nz,test\n", "row 3: the ids 'z' are not in"),
        ("s.csv", "id,f\na,train\na,test\n", "'a' is in rows 2, 3"),
        ("s.csv", "id,f\na,trian\n", "row 2: 'trian' in column 'f'"),
        ("s.json", json.dumps([as_json([0, 1], [1], [2])]), "'1' are listed more than once"),
        ("s.json", json.dumps([as_json([0], [-1], [2])]), "'-1' are not row numbers"),
        ("s.json", json.dumps([as_json([0], [1], [4])]), "run from 0 to 3"),
        ("s.json", '[{"test": [0]}]', "model_selection"),
    ],
)
def test_wrong_splits(write, name, text, message):
    with pytest.raises(InputError, match=message):
        read_split(write(name, text), GRAPH, None)
