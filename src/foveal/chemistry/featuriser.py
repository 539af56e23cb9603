"""SMILES to graphs whose atoms and bonds have fixed features. Nothing here is fitted."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from foveal.chemistry.codes import Codes
from foveal.chemistry.crippen import Atoms, crippen_terms
from foveal.chemistry.elements import ATOMIC_NUMBERS, ELEMENT_FEATURES, element_features
from foveal.chemistry.parsing import UnreadableError, parse
from foveal.chemistry.toolkit import rdkit
from foveal.graph.adjacency import Adjacency
from foveal.graph.arrays import Bools, Floats, Ints, offsets_of

VERSION = 1
"""Stored with a model. Any change to the features needs a new one, and must keep the old."""

_DEGREES = ("0", "1", "2", "3", "4", "5+")
_HYDROGENS = ("0", "1", "2", "3+")
_RING_SIZES = ("3", "4", "5", "6", "7", "8+")
_HYBRIDS = {"sp": ["SP"], "sp2": ["SP2"], "sp3": ["SP3"], "spd": ["SP2D", "SP3D", "SP3D2"]}
_ORDERS = ("single", "double", "triple", "aromatic")

ATOM_FEATURES = (
    *ELEMENT_FEATURES,
    *(f"degree={degree}" for degree in _DEGREES),
    *(f"hydrogens={count}" for count in _HYDROGENS),
    *(f"hybridisation={kind}" for kind in _HYBRIDS),
    *(f"ring size={size}" for size in _RING_SIZES),
    *("in a ring", "in several rings", "aromatic", "conjugated"),
    *("positive", "negative", "charge", "radical", "chirality=R", "chirality=S"),
    *("hydrogen bond donor", "hydrogen bond acceptor"),
    *("logP", "molar refractivity", "polar surface area"),
)
BOND_FEATURES = (
    *(f"bond={order}" for order in _ORDERS),
    *("bond=dative or other", "conjugated", "in a ring", "stereo=E", "stereo=Z"),
)


class Featurised(NamedTuple):
    errors: list[str | None]
    """Why each SMILES could not be read. Such a molecule has no atoms."""
    offsets: Ints
    links: Adjacency
    """Each bond once, in the row of its lower atom."""
    atoms: Floats
    bonds: Floats
    """A row for each entry of `links`."""


def featurise(smiles: Iterable[str]) -> Featurised:
    errors: list[str | None] = []
    with rdkit() as chem:
        codes = Codes(chem)
        for text in smiles:
            try:
                molecule = parse(chem, text)
            except UnreadableError as error:
                codes.skip()
                errors.append(str(error))
            else:
                codes.add(molecule, text)
                errors.append(None)
        ends = np.array(codes.ends())
        bonds = _bond_features(chem, codes)
        atoms = _atom_features(chem, codes, ends, bonds)
    links, order = Adjacency.from_pairs(ends.min(axis=0), ends.max(axis=0), len(atoms))
    return Featurised(errors, offsets_of(codes["atom count"]), links, atoms, bonds[order])


def _marked(numbers: Ints, count: int) -> Bools:
    return np.bincount(numbers.ravel(), minlength=count) > 0


def _bond_features(chem: Any, codes: Codes) -> Floats:
    kinds = codes["order"]
    orders = [kinds == int(chem.BondType.names[order.upper()]) for order in _ORDERS]
    marks = [_marked(codes[name], len(kinds)) for name in ("ring bonds", "cip E", "cip Z")]
    columns = [*orders, ~np.any(orders, axis=0), codes["conjugated"] > 0, *marks]
    return np.column_stack(columns).astype(np.float32)


def _atom_features(chem: Any, codes: Codes, ends: Ints, bonds: Floats) -> Floats:
    element, hydrogens, charge = codes["element"], codes["hydrogens"], codes["charge"]
    count, hybrid = len(element), codes["hybridisation"]

    def with_bond(feature: str) -> Ints:
        chosen = ends[:, bonds[:, BOND_FEATURES.index(feature)] > 0]
        return np.bincount(chosen.ravel(), minlength=count)

    degree, ring_bonds = np.bincount(ends.ravel(), minlength=count), with_bond("in a ring")
    ring_atoms = ends[:, codes["ring bonds"]]
    sizes = np.repeat(codes["ring sizes"].clip(max=8), codes["ring sizes"])
    hybrids = {
        kind: np.isin(hybrid, [int(chem.HybridizationType.names[name]) for name in names])
        for kind, names in _HYBRIDS.items()
    }
    nitrogen, oxygen = element == 7, element == 8
    # The lone pair of an amide's, aniline's or pyrrole's nitrogen is taken up by its neighbours.
    planar = hybrids["sp2"] & (degree + hydrogens == 3)
    both_ways, aromatic = np.hstack([ends, ends[::-1]]), with_bond("bond=aromatic") > 0
    by_kind = {symbol: both_ways[:, np.tile(bonds[:, n] > 0, 2)] for n, symbol in enumerate("-=#:")}
    atoms = Atoms(element, hydrogens, charge, aromatic, by_kind | {"~": both_ways})
    logp, refractivity = crippen_terms(atoms).T
    columns = [
        *(degree.clip(max=5) == number for number in range(len(_DEGREES))),
        *(hydrogens.clip(max=3) == number for number in range(len(_HYDROGENS))),
        *hybrids.values(),
        *(_marked(ring_atoms[:, sizes == size], count) for size in range(3, 9)),
        ring_bonds > 0,
        ring_bonds > 2,
        aromatic,
        with_bond("conjugated") > 0,
        charge > 0,
        charge < 0,
        charge.clip(-4, 4) / 2,
        *(_marked(codes[name], count) for name in ("radical", "cip R", "cip S")),
        (nitrogen | oxygen) & (hydrogens > 0),
        (oxygen | (nitrogen & ~planar)) & (charge <= 0),
        2 * logp,
        refractivity / 5,
        codes.amounts("polar area") / 20,
    ]
    masses = list(map(chem.GetPeriodicTable().GetAtomicWeight, ATOMIC_NUMBERS))
    features = np.empty((count, len(ATOM_FEATURES)), np.float32)
    features[:, : len(ELEMENT_FEATURES)] = element_features(masses)[element]
    features[:, len(ELEMENT_FEATURES) :] = np.array(columns, np.float32).T
    return features
