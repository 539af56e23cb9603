"""Numbers that describe a whole molecule. Stored models depend on their order."""

from collections.abc import Sequence

import numpy as np

from foveal.chemistry.parsing import parse
from foveal.chemistry.toolkit import rdkit
from foveal.graph.arrays import Floats

FINGERPRINT_WIDTH = 2048
_SCALARS = (
    "CalcExactMolWt", "CalcNumHeavyAtoms", "CalcNumHeteroatoms", "CalcTPSA", "CalcLabuteASA",
    "CalcNumLipinskiHBA", "CalcNumLipinskiHBD", "CalcNumHBA", "CalcNumHBD", "CalcNumAmideBonds",
    "CalcNumRotatableBonds", "CalcFractionCSP3", "CalcNumRings", "CalcNumAromaticRings",
    "CalcNumSaturatedRings", "CalcNumHeterocycles", "CalcNumAromaticHeterocycles",
    "CalcNumBridgeheadAtoms", "CalcHallKierAlpha", "CalcChi0v", "CalcChi1v", "CalcKappa1",
    "CalcKappa2",
)  # fmt: skip
_VECTORS = {"CalcCrippenDescriptors": 2, "SlogP_VSA_": 12, "SMR_VSA_": 10, "PEOE_VSA_": 14}
DESCRIPTOR_WIDTH = len(_SCALARS) + sum(_VECTORS.values())


def describe(smiles: Sequence[str]) -> tuple[Floats, Floats]:
    """RDKit's quicker descriptors, and counts of Morgan environments of radius 2."""
    from rdkit.Chem import rdFingerprintGenerator, rdMolDescriptors

    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=FINGERPRINT_WIDTH)
    scalars, vectors = ([getattr(rdMolDescriptors, n) for n in of] for of in (_SCALARS, _VECTORS))
    descriptors = np.zeros((len(smiles), DESCRIPTOR_WIDTH), np.float32)
    counts = np.zeros((len(smiles), FINGERPRINT_WIDTH), np.float32)
    with rdkit() as chem:
        for row, text in enumerate(smiles):
            if text:
                molecule = parse(chem, text)
                parts = [[scalar(molecule) for scalar in scalars], *(v(molecule) for v in vectors)]
                descriptors[row] = np.concatenate(parts)
                counts[row] = morgan.GetCountFingerprintAsNumPy(molecule)
    return np.nan_to_num(descriptors, posinf=0, neginf=0), counts
