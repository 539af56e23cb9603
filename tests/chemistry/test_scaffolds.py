"""Scaffolds, copies and novelty."""

import itertools
import json

import numpy as np
import polars as pl
import pytest
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

import foveal
from foveal.chemistry.identity import first_listings
from foveal.chemistry.scaffolds import scaffold_numbers
from foveal.features.encoder import FeatureEncoder
from foveal.features.summary import summarise


def test_scaffolds_group_as_rdkits_do():
    smiles = [
        "CCO", "C", "CC(C)C=O", "c1ccccc1", "CCc1ccccc1O", "CC(=O)c1ccccc1.Cl", "c1ccncc1",
        "C1CCCCC1", "O=C1CCCCC1", "CC1CCCCC1=O", "c1ccccc1Cc1ccccc1", "c1ccccc1C(C)c1ccccc1N",
        "c1ccccc1C(=O)c1ccccc1", "c1ccccc1CCc1ccccc1", "C1CCC2CCCCC2C1", "C1CCCC1C1CCCC1",
        "Cn1cccc1", "c1cc[nH]c1", "c1ccccc1-c1ccccn1", "c1ccccc1-c1cccnc1",
    ]  # fmt: skip
    ours, theirs = (
        scaffold_numbers(foveal.read(smiles)),
        np.array([*map(MurckoScaffoldSmiles, smiles)]),
    )
    assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()


def test_copies_are_found_however_written_and_isomers_are_not_copies():
    smiles = ["CCO", "C[C@H](N)O", "OCC", "x", "C[C@@H](N)O", "x", "c1ccccc1", "C1=CC=CC=C1"]
    assert first_listings(foveal.read(smiles)).tolist() == [0, 1, 0, 3, 4, 5, 6, 6]


def test_conflicts_are_reported_unless_a_used_column_tells_the_rows_apart():
    smiles = ["CCO", "CCN", "OCC", "NCC", "CCC", "CCC"]
    table = pl.DataFrame({"smiles": smiles, "y": [1, 0, 0, 0, 1, None], "pH": [1.5, 2, 7, 2, 2, 2]})
    summary = summarise(foveal.read(table), ["y"])
    assert "1 molecule has duplicates with conflicting labels (ids '0', '2')" in str(summary)
    assert summary["molecules"]["distinct"] == 3
    assert "conflict" not in str(summarise(foveal.read(table, use="pH"), ["y"]))


@pytest.fixture(scope="module")
def encoder():
    groups = ["C", "CC", "OC", "Cl", "N", "C(=O)O", "F", "CCO"]
    series = foveal.read([f"c1cc({a})ccc1{b}" for a, b in itertools.combinations(groups, 2)][1:])
    fitted = FeatureEncoder.fit(series, np.arange(len(series)))
    return FeatureEncoder.from_json(json.loads(json.dumps(fitted.to_json())))


def test_new_chemistry_is_flagged_and_a_new_combination_is_not(encoder):
    smiles = [
        "CCc1ccc(C)cc1",
        "x",
        "C1CNC2COCC12",
        "Cc1ccc(Br)cc1",
        "Cc1ccc(C)cc1." * 4 + "Cc1ccc(C)cc1",
    ]
    assert encoder.unfamiliar(foveal.read(smiles)).tolist() == [False, False, True, True, True]


def test_a_newer_featuriser_is_refused(encoder):
    state = encoder.to_json()
    state["molecules"]["featuriser"] += 1
    with pytest.raises(foveal.InputError, match="upgrade Foveal"):
        FeatureEncoder.from_json(state)


def test_a_model_of_molecules_takes_no_other_graphs(encoder):
    graph = foveal.read(pl.DataFrame({"source": [1], "target": [2]}))
    assert encoder.unfamiliar(graph) is None
    with pytest.raises(foveal.InputError, match="needs molecules"):
        encoder.encode(graph)
