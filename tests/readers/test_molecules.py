"""Molecules from tables, `.smi` files, SDF and lists; whole and in pieces."""

import gzip
import os
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from rdkit import Chem

import foveal
from foveal.estimators.encoding import arrange
from foveal.features.encoder import FeatureEncoder
from foveal.features.summary import summarise
from foveal.readers import read_again, read_chunks, reading

SMILES = ["CCO", "C1CC", "[Na+].[Cl-]", None, "C[C@H](N)C(=O)O"]
SIZES = [3, 0, 2, 0, 6]
TABLE = pl.DataFrame({"structure": SMILES, "y": ["1", "2", "3", "4", "5"]})


def sizes(data):
    return np.diff(data.offsets).tolist()


def sdf_text():
    blocks = [Chem.MolToMolBlock(Chem.MolFromSmiles(SMILES[row])) for row in (0, 2, 4)]
    blocks[1:1] = ["\nnot a molecule\n"]
    blocks[3:3] = [Chem.MolToMolBlock(Chem.Mol())]
    blocks[2] = "é" + blocks[2]
    blocks[4] += ">  <IC50>\n>100\n\n"
    return "".join(f"{block}> <y> (1)\n{y}\n\n$$$$\n" for y, block in enumerate(blocks, 1))


def write(path):
    text = TABLE.write_csv(separator="\t" if path.suffix == ".tsv" else ",")
    if ".sdf" in path.name:
        text = sdf_text()
    elif path.suffix == ".smi":
        text = "SMILES y\n" + "".join(f"{s or '?'} {y}\n" for s, y in TABLE.rows())
    if path.suffix == ".parquet":
        TABLE.write_parquet(path)
    else:
        path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


@pytest.mark.parametrize("ending", ["csv", "tsv", "csv.gz", "parquet", "smi", "sdf", "sdf.gz"])
def test_each_form_keeps_its_rows_whole_and_in_pieces(ending, tmp_path, monkeypatch):
    path = write(tmp_path / f"set.{ending}")
    whole = foveal.read(path, target="y")
    assert sizes(whole) == SIZES and whole.table["y"].to_list() == TABLE["y"].to_list()
    assert whole.molecules["error"].is_null().to_list() == [bool(size) for size in SIZES]
    assert whole.union.ids.to_list() == list("01201012345")
    monkeypatch.setattr(reading, "PIECE_ROWS", 2)
    pieces = list(read_chunks(path, whole.origin.options))
    assert [len(piece) for piece in pieces] == [2, 2, 1]
    assert pl.concat([piece.ids for piece in pieces]).equals(whole.ids)
    assert pl.concat([piece.molecules for piece in pieces]).equals(whole.molecules)
    assert pl.concat([piece.table for piece in pieces]).equals(whole.table)
    assert (np.vstack([piece.union.matrix for piece in pieces]) == whole.union.matrix).all()


def test_sdf_keeps_titles_properties_and_stereo(tmp_path):
    data = foveal.read(write(tmp_path / "set.sdf"))
    assert data.ids.to_list() == ["0", "1", "é", "3", "4"]
    assert data.table["IC50"].to_list() == [None] * 4 + [">100"]
    assert data.molecules["smiles"][4] == Chem.CanonSmiles(SMILES[4])
    assert data.molecules["error"][3] == "the record has no atoms"


@pytest.mark.parametrize(
    "source",
    [SMILES, np.array(SMILES), pd.Series(SMILES), pl.Series(SMILES), TABLE, TABLE.to_pandas()],
    ids=["list", "array", "pandas series", "polars series", "polars", "pandas"],
)
def test_molecules_in_memory(source):
    data = foveal.read(source)
    assert sizes(data) == SIZES
    assert data[[4, 1]].molecules["smiles"].to_list() == [SMILES[4], ""]


@pytest.mark.parametrize(
    ("name", "text", "ids", "expected"),
    [
        ("a.csv", 'smiles\nCC\n\nC\n""\n\n', "0123", [2, 0, 1, 0]),
        (
            "a.csv",
            "Assay 7\n\nSMILES;y\r\nCC;1,5\r\n\r\n;\r\nC;2\r\n;\r\nTotal;3,5\r\n",
            "012",
            [2, 0, 1],
        ),
        ("a.csv", 'id,smiles,note\na,CC,"two\nlines"\na, C ,\n', "aa", [2, 1]),
        ("a.smi", "# comment\nCC a\nC\n\nCCC |$;;$| b c\n", ["a", "1", "b c"], [2, 1, 3]),
        ("a.smi", "CC\ta\t1\n\tb\t2\n", "ab", [2, 0]),
        ("a.smi", "id,smiles\na,CC\n", "a", [2]),
        ("a.txt", "CCO a\nCCCC b\n", "ab", [3, 4]),
        ("a.csv", "CCO\nCCCC\n", "01", [3, 4]),
    ],
    ids=range(8),
)
def test_files_as_people_write_them(name, text, ids, expected, tmp_path):
    (tmp_path / name).write_text(text, newline="")
    data = foveal.read(tmp_path / name)
    assert (data.ids.to_list(), sizes(data)) == (list(ids), expected)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\nCCO,CCN\nCCC,CCCl\n", {}, "name one with --smiles"),
        ("CCO,1\nCCC,2\n", {}, "add a header row"),
        ("smiles,y\n", {}, "no rows"),
        ("smiles,y\nC,1\n", {"smiles": "smile"}, "did you mean 'smiles'"),
        ("smiles,y\nC,1\n", {"directed": True}, "leave out --directed"),
        ("smiles,y\n" + "C,1\n" * 300 + "C,1,2\n", {}, "row 302: 3 fields"),
    ],
    ids=range(6),
)
def test_wrong_tables_are_refused(text, options, message, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(foveal.InputError, match=message):
        foveal.read(tmp_path / "a.csv", **options)


@pytest.mark.parametrize("text", ["C1 C2\nC2 C3\n", "source,target\nCCO,CCN\n", "n1 n2\nn2 n3\n"])
def test_an_edge_list_stays_one(text, tmp_path):
    (tmp_path / "a.txt").write_text(text)
    assert [data.level for data in read_chunks(tmp_path / "a.txt", {})] == ["node"]


def test_bad_rows_are_listed_as_the_file_numbers_them(tmp_path):
    notes = foveal.read(write(tmp_path / "set.csv")).origin.notes
    assert notes[1:] == ("Row 3: invalid SMILES: it does not parse ('C1CC').", "Row 5: no SMILES.")


def test_other_columns_are_features_only_when_used_and_the_choice_is_remembered():
    table = pl.DataFrame({"a": ["C", "O"], "b": ["CC", "OO"], "heat": [1.5, 2.5], "y": [0, 1]})
    first = foveal.read(table, smiles="a", use="heat")
    data = read_again(table, first.origin.options)
    inputs = arrange(data, FeatureEncoder.fit(data, np.arange(2))).inputs
    assert (inputs.smiles, inputs.item_x.shape, inputs.edge_attr.shape) == (
        ["C", "O"],
        (2, 1),
        (0, 9),
    )


def test_without_rdkit_the_message_names_the_extra(monkeypatch, tmp_path):
    path = write(tmp_path / "set.csv")
    monkeypatch.setitem(sys.modules, "rdkit", None)
    with pytest.raises(foveal.InputError, match=r"\[chem\]"):
        foveal.read(path)


@pytest.mark.skipif(not os.environ.get("FOVEAL_DATA"), reason="needs FOVEAL_DATA")
def test_bbbp_has_its_known_faults():
    summary = summarise(foveal.read("bbbp"))
    assert (summary["graphs"], summary["molecules"]["unreadable"]) == (2050, 11)
    assert summary["warnings"][0].startswith("10 molecules have duplicates")


def test_smiles_in_a_property_stand_in_for_an_empty_record(tmp_path):
    block = Chem.MolToMolBlock(Chem.Mol())
    (tmp_path / "set.sdf").write_text(f"{block}> <structure>\nCCO\n\n$$$$\n")
    assert sizes(foveal.read(tmp_path / "set.sdf")) == [0]
    assert sizes(foveal.read(tmp_path / "set.sdf", smiles="structure")) == [3]


def test_a_lone_smiles_is_told_from_a_path():
    with pytest.raises(foveal.InputError, match="give it in a list"):
        foveal.read("CCO")
