"""Each atom's share of logP and molar refractivity (Wildman and Crippen, 1999).

RDKit types atoms by trying a hundred SMARTS on each molecule, which takes as long as parsing it.
Here the same rules are applied to all atoms at once. The first rule that fits an atom holds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from foveal.graph.arrays import Bools, Floats, Ints

Rule: TypeAlias = tuple[Bools, float, float]
"""The atoms of a type, and its logP and molar refractivity."""

_HALOGENS = {9: (0.4202, 1.108), 17: (0.6895, 5.853), 35: (0.8456, 8.927), 53: (0.8857, 14.02)}
_ON_RING = {9: (0.0, 3.257), 17: (0.245, 3.564), 35: (0.198, 3.18), 53: (0.0, 3.104)}
_ALKALI = (3, 11, 19, 37, 55)
_MAIN_GROUP = (
    *_ALKALI, 4, 12, 20, 38, 56, 5, 13, 31, 49, 81, 14, 32, 50, 82, 33, 51, 83, 34, 52, 84,
)  # fmt: skip
_TRANSITION = (*range(21, 31), *range(39, 49), *range(72, 81))


@dataclass(frozen=True, eq=False)
class Atoms:
    element: Ints
    implicit: Ints
    """The hydrogens that are no atoms of their own."""
    charge: Ints
    aromatic: Bools
    bonds: dict[str, Ints]
    """By SMARTS symbol (`-=#:`, and `~` for all), the (2, bonds) ends, listed both ways."""

    def of(self, *elements: int) -> Bools:
        return np.isin(self.element, elements, kind="table")

    def chain(self, *elements: int) -> Bools:
        """The atoms of these elements that are not aromatic; with none given, all but hydrogen."""
        return (self.of(*elements) if elements else self.element != 1) & ~self.aromatic

    def count(self, neighbours: Bools, symbols: str = "-:") -> Ints:
        """How many of `neighbours` each atom is joined to by bonds of these kinds."""
        found = [own[neighbours[other]] for own, other in map(self.bonds.__getitem__, symbols)]
        return np.bincount(np.concatenate(found), minlength=len(self.element))

    def has(self, neighbours: Bools, symbols: str = "-:") -> Bools:
        return self.count(neighbours, symbols) > 0

    @cached_property
    def hydrogens(self) -> Ints:
        return self.implicit + self.count(self.element == 1, "~")

    @cached_property
    def connections(self) -> Ints:
        return self.implicit + np.bincount(self.bonds["~"][0], minlength=len(self.element))


def crippen_terms(atoms: Atoms) -> Floats:
    """(atoms, 2): logP and molar refractivity, with those of an atom's hydrogens included."""
    rules = [*_carbon(atoms), *_nitrogen(atoms), *_oxygen(atoms), *_others(atoms)]
    return _first(rules) + _first(list(_hydrogen_on(atoms))) * atoms.hydrogens[:, None]


def _first(rules: list[Rule]) -> Floats:
    types = np.select([rule[0] for rule in rules], list(range(len(rules))), len(rules))
    return np.array([*(rule[1:] for rule in rules), (0, 0)])[types]


def _carbon(a: Atoms) -> Iterator[Rule]:
    carbon, ring, h = a.chain(6), a.of(6) & a.aromatic, a.hydrogens
    saturated, usual = carbon & (a.connections == 4), a.chain(7, 8, 15, 16, *_HALOGENS)
    carbons, chains, rings = a.count(carbon), a.count(a.chain()), a.count(a.aromatic)
    alkene, rare = carbon & a.has(carbon, "="), a.chain() & ~carbon & ~usual
    yield carbon & (h >= 2) & (carbons + h >= 4), 0.1441, 2.503
    yield carbon & (carbons + h >= 4), 0.0, 2.433
    substituted = saturated & a.has(usual) & (chains + h == 4)
    yield substituted & (h >= 2), -0.2035, 2.753
    yield substituted, -0.2051, 2.731
    yield carbon & a.has(a.chain() & ~carbon, "="), -0.2783, 5.007
    yield alkene & ((chains + h == 2) | (a.count(carbon, "=") > 1)), 0.1551, 3.513
    yield carbon & (a.connections == 2) & a.has(a.chain(), "#"), 0.0017, 3.888
    yield carbon & (h == 3) & a.has(ring), 0.08452, 2.464
    for count, terms in enumerate([(-0.0967, 2.576), (0.1193, 2.582), (-0.0516, 2.488)]):
        yield saturated & (h == count) & (rings > 0), *terms
    yield carbon & (h == 3) & (rings > 0), -0.1444, 2.412
    yield ring & (h == 0) & a.has(rare | a.chain(15), "-"), -0.5443, 4.041
    for halogen, terms in _ON_RING.items():
        yield ring & a.has(a.of(halogen)), *terms
    yield ring & (h == 1), 0.1581, 3.35
    inner = a.count(a.aromatic, ":")
    yield ring & (inner >= 3), 0.2955, 4.346
    closed = ring & (inner == 2)
    yield closed & a.has(a.aromatic, "-"), 0.2713, 3.904
    yield closed & a.has(carbon, "-"), 0.136, 3.509
    yield closed & a.has(a.chain(7), "-"), 0.4619, 4.067
    yield closed & a.has(a.chain(8), "-"), 0.5437, 3.853
    yield closed & a.has(a.chain(16), "-"), 0.1893, 2.673
    yield closed & a.has(a.chain(6, 7, 8), "="), -0.8186, 3.135
    yield (alkene & (rings > 0)) | (carbon & a.has(ring, "=")), 0.264, 4.305
    yield saturated & a.has(rare), 0.2148, 2.693
    yield a.of(6), 0.08129, 3.243


def _nitrogen(a: Atoms) -> Iterator[Rule]:
    h, heavy, ring = a.hydrogens, a.element != 1, a.of(7) & a.aromatic
    neutral, cation = a.chain(7) & (a.charge == 0), a.chain(7) & (a.charge > 0)
    chains, rings = a.count(a.chain()), a.count(a.aromatic)
    double, triple = a.has(heavy, "="), a.has(a.chain(), "#")
    yield neutral & (h == 2) & (chains > 0), -1.019, 2.262
    yield neutral & (h == 1) & (chains > 1), -0.7096, 2.173
    yield neutral & (h == 2) & (rings > 0), -1.027, 2.827
    yield neutral & (h == 1) & (rings > 0) & (chains + rings > 1), -0.5188, 3.0
    yield neutral & (h == 1) & double, 0.08387, 1.757
    yield neutral & double & (chains + rings > 0), 0.1836, 2.428
    yield neutral & (chains > 2), -0.3187, 1.839
    yield neutral & (chains + rings > 2), -0.4458, 2.819
    yield neutral & triple, 0.01508, 1.725
    yield cation & (h > 0) & (h < 4), -1.95, 0.0
    yield ring & (a.charge == 0), -0.3239, 2.202
    yield ring & (a.charge > 0), -1.119, 0.0
    iminium = a.has(a.chain(), "=") & (chains > 0) & (chains + rings > 1)
    diazo = a.has(a.of(6), "=") & a.has(a.of(7), "=")
    yield cation & ((chains > 3) | iminium | diazo), -0.3396, 0.2604
    anion = a.chain(7) & (a.charge < 0)
    azide = a.has(anion, "=") & (a.count(a.chain(7), "=") > 1)
    yield anion | (cation & (triple | azide)), 0.2887, 3.359
    yield a.of(7), -0.4806, 2.134


def _oxygen(a: Atoms) -> Iterator[Rule]:
    oxygen, carbon, h = a.chain(8), a.chain(6), a.hydrogens
    oxide = oxygen & (a.charge < 0) & (a.connections == 1)
    chains, rings = a.count(a.chain()), a.count(a.aromatic)
    yield a.of(8) & a.aromatic, 0.1552, 1.08
    yield oxygen & (h > 0) & (h < 3), -0.2893, 0.8238
    yield oxygen & (chains > 1), -0.0684, 1.085
    yield oxygen & (chains + rings > 1), -0.4195, 1.182
    yield (oxygen & a.has(a.of(7, 8), "=")) | (oxide & a.has(a.of(7))), 0.0335, 3.367
    sulfoxide = oxygen & (a.charge == 0) & a.has(a.of(16) & (a.charge == 0), "=")
    yield (oxide & a.has(a.of(16))) | sulfoxide, -0.3339, 0.7774
    yield oxygen & (a.charge == -1) & a.has(carbon & a.has(oxygen, "=")), -1.326, 0.0
    yield oxide & a.has(a.element != 1), -1.189, 0.0
    yield oxygen & a.has(a.of(6) & a.aromatic, "="), 0.1788, 3.135
    # The rest go by the carbonyl's carbon.
    aliphatic = (a.has(carbon) & (chains > 1)) | ((h == 1) & a.has(a.chain(6, 7, 8))) | (h == 2)
    yield oxygen & a.has(carbon & (aliphatic | (a.count(oxygen, "=") > 1)), "="), -0.1526, 0.0
    aryl = a.has(a.of(6) & a.aromatic) | (a.has(carbon) & (rings > 0))
    yield oxygen & a.has(carbon & aryl, "="), 0.1129, 0.2215
    yield oxygen & a.has(carbon & (a.count(~a.of(1, 6)) > 1), "="), 0.4833, 0.389
    yield a.of(8), -0.1188, 0.6865


def _others(a: Atoms) -> Iterator[Rule]:
    for halogen, terms in _HALOGENS.items():
        yield a.of(halogen) & (a.charge == 0), *terms
    anions, cations = a.of(*_HALOGENS) & (a.charge == -1), a.of(53, *_ALKALI) & (a.charge > 0)
    yield anions | cations, -2.996, 0.0
    yield a.of(1) & (a.connections == 0), 0.1125, 1.112
    yield a.of(15), 0.8612, 6.92
    yield a.chain(16) & ((a.charge != 0) | a.has(a.chain(7, 8, 15, 16), "=")), -0.0024, 7.365
    yield a.chain(16), 0.6482, 7.591
    yield a.of(16), 0.6237, 6.691
    yield a.of(*_MAIN_GROUP), -0.3808, 5.754
    yield a.of(*_TRANSITION), -0.0025, 0.0


def _hydrogen_on(a: Atoms) -> Iterator[Rule]:
    oxygen, carbon = a.chain(8), a.chain(6)
    alcohol = a.has((carbon & (a.connections == 4)) | (a.of(6) & a.aromatic))
    yield a.of(1, 6), 0.123, 1.057
    inorganic = a.has(~a.of(1, 6, 7, 8, 16)) | (a.hydrogens > 1)
    yield (oxygen & (alcohol | inorganic)) | ~a.of(7, 8), -0.2677, 1.395
    yield a.of(7) | (oxygen & a.has(a.of(7))), 0.2142, 0.9627
    enol = carbon & a.has(a.of(6, 7) | a.chain(8, 16), "=")
    yield oxygen & a.has(enol | a.chain(8, 16)), 0.298, 1.805
    yield a.of(8), 0.1125, 1.112
