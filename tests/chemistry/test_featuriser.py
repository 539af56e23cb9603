"""Atom and bond features, against RDKit's own answers and known molecules."""

import hashlib
import time

import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from foveal.chemistry import ATOM_FEATURES, BOND_FEATURES
from foveal.chemistry.featuriser import VERSION, featurise

VARIED = [
    "C", "O", "[Na+].[Cl-]", "[2H]C([2H])O", "[H+].[Br-]", "[CH3]", "*c1ccccc1", "C[Si](C)(C)C#N",
    "N->[Pt](<-N)(Cl)Cl", "CC(=O)Oc1ccccc1C(=O)O", "Cn1cnc2c1c(=O)n(C)c(=O)n2C", "c1ccc2[nH]ccc2c1",
    "C[C@H](N)C(=O)[O-]", "C/C=C\\c1ccsc1", "O=N(=O)c1ccc(F)cc1I", "CN=[N+]=[N-]", "C1CC12CCC2",
    "NS(=O)(=O)c1ccc(Nc2ccco2)cc1", "COP(=S)(OC)SC", "C[N+](C)(C)CC=O", "CC(C)=NO", "NC(=O)OO",
    "C1CCCCCCCCCCC1", "[H]OC([H])([H])C=C=C", "c1cc[n+](C)cc1-c1ccccc1C(C)=O", "[U]",
]  # fmt: skip


def atom_values(smiles, name):
    return featurise([smiles]).atoms[:, ATOM_FEATURES.index(name)].tolist()


def test_every_atom_and_bond_agrees_with_rdkit():
    found = featurise(VARIED)
    assert found.errors == [None] * len(VARIED)
    assert found.atoms.dtype == np.float32 and np.abs(found.atoms).max() < 7
    bonds = dict(zip(zip(found.links.rows, found.links.indices), found.bonds))  # noqa: B905
    for start, text in zip(found.offsets, VARIED, strict=False):
        molecule = Chem.MolFromSmiles(text)
        for atom in molecule.GetAtoms():
            row = dict(zip(ATOM_FEATURES, found.atoms[start + atom.GetIdx()], strict=True))
            assert row.get(f"element={atom.GetSymbol()}", 1) == 1
            assert row[f"degree={atom.GetDegree()}"] == 1
            assert row["hydrogens=0"] == (atom.GetTotalNumHs() == 0)
            assert row["charge"] == atom.GetFormalCharge() / 2
            assert row["aromatic"] == atom.GetIsAromatic()
            assert row["in a ring"] == atom.IsInRing()
            assert row["radical"] == bool(atom.GetNumRadicalElectrons())
            assert row["hybridisation=sp2"] == (str(atom.GetHybridization()) == "SP2")
            assert all(row[f"ring size={n}"] == atom.IsInRingSize(n) for n in range(3, 8))
        for bond in molecule.GetBonds():
            ends = sorted([start + bond.GetBeginAtomIdx(), start + bond.GetEndAtomIdx()])
            row = dict(zip(BOND_FEATURES, bonds.pop(tuple(ends)), strict=True))
            assert row.get(f"bond={str(bond.GetBondType()).lower()}", row["bond=dative or other"])
            assert row["conjugated"] == bond.GetIsConjugated()
            assert row["in a ring"] == bond.IsInRing()
    assert not bonds


@pytest.mark.parametrize("smiles", VARIED)
def test_physical_terms_add_up_to_rdkits_descriptors(smiles):
    molecule, totals = Chem.MolFromSmiles(smiles), featurise([smiles]).atoms.sum(axis=0)
    expected = (
        *rdMolDescriptors.CalcCrippenDescriptors(molecule),
        rdMolDescriptors.CalcTPSA(molecule),
    )
    assert totals[-3:] * [1 / 2, 5, 20] == pytest.approx(expected, abs=1e-3)


def test_stereo_does_not_depend_on_how_the_smiles_is_written():
    for l_alanine in ("N[C@@H](C)C(=O)O", "C[C@H](N)C(=O)O"):
        assert atom_values(l_alanine, "chirality=S") == [0, 1, 0, 0, 0, 0]
    assert atom_values("N[C@H](C)C(=O)O", "chirality=R") == [0, 1, 0, 0, 0, 0]
    marks = [
        featurise([s]).bonds[:, -2:].sum(axis=0) for s in ("F/C=C/F", "C(\\F)=C/F", "F/C=C\\F")
    ]
    assert np.array(marks).tolist() == [[1, 0], [1, 0], [0, 1]]


def test_donors_acceptors_and_metals():
    assert atom_values("CC(=O)NCCN(C)C", "hydrogen bond donor") == [0, 0, 0, 1, 0, 0, 0, 0, 0]
    assert atom_values("CC(=O)NCCN(C)C", "hydrogen bond acceptor") == [0, 0, 1, 0, 0, 0, 1, 0, 0]
    assert atom_values("[K+].[Fe].[Pb].[As]", "transition metal") == [0, 1, 0, 0]
    pulls = atom_values("F.[Cs+].[Au].[Ra]", "electronegativity")
    assert np.add(pulls, 2.55) == pytest.approx([3.98, 0.79, 2.54, 0.9], abs=1e-5)


@pytest.mark.parametrize(
    ("smiles", "reason"),
    [
        ("", "no SMILES"),
        ("C1CC", "does not parse"),
        ("C(C)(C)(C)(C)C", "valence"),
        ("c1ccnc1", "kekulised"),
        ("C C O", "space"),
        ("CCO\u00e9", "ASCII"),
        ("InChI=1S/CH4/h1H4", "InChI"),
        ("**CCO**", "remove the **"),
        ("C" * 5001, "limit"),
        ("C1" + "c2ccc(cc2)C" * 40 + "C1", "large ring"),
    ],
    ids=range(10),
)
def test_a_bad_smiles_gets_its_reason_quickly_and_quietly(smiles, reason, capfd):
    start = time.process_time()
    found = featurise(["CC", smiles, "O"])
    assert time.process_time() - start < 1
    assert reason in found.errors[1] and found.offsets.tolist() == [0, 2, 2, 3]
    assert capfd.readouterr().err == ""


def test_features_change_only_with_the_version():
    found = featurise(VARIED[9:20])
    content = np.rint(np.append(found.atoms, found.bonds) * 8).astype("<i2").tobytes()
    assert (VERSION, hashlib.sha256(content).hexdigest()[:12]) == (1, "7c6c6458e358")
