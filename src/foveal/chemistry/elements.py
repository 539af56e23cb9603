"""What the features say of each element, by atomic number. Number 0 is the wildcard `*`."""

import numpy as np

COMMON = {
    "H": 1, "B": 5, "C": 6, "N": 7, "O": 8, "F": 9, "Si": 14, "P": 15, "S": 16, "Cl": 17,
    "Se": 34, "Br": 35, "I": 53,
}  # fmt: skip
_HALOGENS = (9, 17, 35, 53, 85)
_ALKALINE = (3, 4, 11, 12, 19, 20, 37, 38, 55, 56, 87, 88)
_TRANSITION = (*range(21, 31), *range(39, 49), *range(57, 81), *range(89, 113))
_POOR_METALS = (13, 31, 49, 50, 81, 82, 83, 84)
_COUNT = 119
# Pauling's scale up to radium, a period a row; 0 where it has no value.
_ELECTRONEGATIVITIES = """
0 2.20 0
0.98 1.57 2.04 2.55 3.04 3.44 3.98 0
0.93 1.31 1.61 1.90 2.19 2.58 3.16 0
0.82 1.00 1.36 1.54 1.63 1.66 1.55 1.83 1.88 1.91 1.90 1.65 1.81 2.01 2.18 2.55 2.96 3.00
0.82 0.95 1.22 1.33 1.60 2.16 1.90 2.20 2.28 2.20 1.93 1.69 1.78 1.96 2.05 2.10 2.66 2.60
0.79 0.89 1.10 1.12 1.13 1.14 1.13 1.17 1.20 1.20 1.10 1.22 1.23 1.24 1.25 1.10 1.27
          1.30 1.50 2.36 1.90 2.20 2.20 2.28 2.54 2.00 1.62 2.33 2.02 2.00 2.20 2.20
0.70 0.90
"""
_OF_ACTINIDES = 1.3
_CARBON = 6


def element_features(masses: list[float]) -> np.ndarray:
    """A row an atomic number and a column for each of `ELEMENT_FEATURES`."""
    numbers = np.arange(_COUNT)
    classes = [np.isin(numbers, members) for members in (_ALKALINE, _TRANSITION, _POOR_METALS)]
    other = ~np.isin(numbers, list(COMMON.values())) & ~np.any(classes, axis=0)
    pull = np.full(_COUNT, _OF_ACTINIDES)
    known = np.array(_ELECTRONEGATIVITIES.split(), float)
    pull[: len(known)] = np.where(known, known, known[_CARBON])
    columns = [numbers == number for number in COMMON.values()]
    columns += [np.isin(numbers, _HALOGENS), *classes, other]
    return np.column_stack([*columns, np.array(masses) / 100, pull - pull[_CARBON]]).astype("f4")


ATOMIC_NUMBERS = range(_COUNT)
ELEMENT_FEATURES = (
    *(f"element={symbol}" for symbol in COMMON),
    "halogen",
    "alkali or alkaline earth metal",
    "transition metal",
    "other metal",
    "other element",
    "mass",
    "electronegativity",
)
