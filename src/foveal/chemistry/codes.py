"""What RDKit knows of atoms and bonds, as flat arrays of small numbers.

A call into RDKit costs more than the arithmetic on its answer, so as little as possible is asked.
"""

from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np

from foveal.graph.arrays import Ints, offsets_of

# Enough for any real stereocentre, and a bound on the time that a symmetric cage takes.
_CIP_STEPS = 100_000


class Codes:
    """Molecules end to end. Atoms and bonds are numbered across all of them."""

    def __init__(self, chem: Any) -> None:
        from rdkit.Chem import rdCIPLabeler, rdMolDescriptors

        self._chem, self._cip, self._descriptors = chem, rdCIPLabeler, rdMolDescriptors
        self._lists: defaultdict[str, list[Any]] = defaultdict(list)
        atom, bond = chem.Atom, chem.Bond
        self._of_atoms = {
            "element": atom.GetAtomicNum,
            "hydrogens": atom.GetTotalNumHs,
            "charge": atom.GetFormalCharge,
            "hybridisation": atom.GetHybridization,
        }
        self._of_bonds = {
            "begin": bond.GetBeginAtomIdx,
            "end": bond.GetEndAtomIdx,
            "order": bond.GetBondType,
            "conjugated": bond.GetIsConjugated,
        }

    def __getitem__(self, name: str) -> Ints:
        return np.array(self._lists[name], np.int64)

    def amounts(self, name: str) -> np.ndarray:
        return np.array(self._lists[name], np.float32)

    def skip(self) -> None:
        self._lists["atom count"].append(0)
        self._lists["bond count"].append(0)

    def add(self, molecule: Any, text: str) -> None:
        lists = self._lists
        first_atom, first_bond = len(lists["element"]), len(lists["begin"])
        # `GetAtoms` is an iterator written in Python, and several times slower.
        atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))
        bonds = list(map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())))
        lists["atom count"].append(len(atoms))
        lists["bond count"].append(len(bonds))
        for name, ask in self._of_atoms.items():
            lists[name] += map(ask, atoms)
        for name, ask in self._of_bonds.items():
            lists[name] += map(ask, bonds)
        lists["polar area"] += self._descriptors._CalcTPSAContribs(molecule)
        for ring in molecule.GetRingInfo().BondRings():
            lists["ring bonds"] += [first_bond + bond for bond in ring]
            lists["ring sizes"].append(len(ring))
        if "[" in text or "|" in text:
            radicals = map(self._chem.Atom.GetNumRadicalElectrons, atoms)
            lists["radical"] += [n for n, count in enumerate(radicals, first_atom) if count]
        if "@" in text or "/" in text or "\\" in text:
            self._add_stereo(molecule, (first_atom, atoms), (first_bond, bonds))

    def _add_stereo(self, molecule: Any, *runs: tuple[int, list[Any]]) -> None:
        """CIP labels, since `@` and `/` mean something else once the atoms are listed otherwise."""
        with suppress(RuntimeError):
            self._cip.AssignCIPLabels(molecule, maxRecursiveIterations=_CIP_STEPS)
            for first, parts in runs:
                for number, part in enumerate(parts, first):
                    if part.HasProp("_CIPCode"):
                        self._lists[f"cip {part.GetProp('_CIPCode').upper()}"].append(number)

    def ends(self) -> tuple[Ints, Ints]:
        """Each bond's two atoms."""
        shift = np.repeat(offsets_of(self["atom count"])[:-1], self["bond count"])
        return self["begin"] + shift, self["end"] + shift
