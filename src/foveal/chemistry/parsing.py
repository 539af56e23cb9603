"""From SMILES to RDKit's molecules, or to the reason why not."""

import re
from typing import Any

LONGEST_SMILES = 5_000
# RDKit stops at a space or a foreign letter, and would take `C C O` for methane.
_ONE_SMILES = re.compile(r"[!-~]+( \|[ -~]*\|)?")
_PROBLEMS = {
    "AtomValenceException": "an atom has more bonds than its valence allows",
    "AtomKekulizeException": "an atom outside any ring is marked aromatic",
    "KekulizeException": "an aromatic ring cannot be kekulised; an [nH] may be missing",
}


class UnreadableError(ValueError):
    """The message is the reason, fit for a cell of a table."""


def parse(chem: Any, text: str) -> Any:
    """The molecule, with its atoms as `MolFromSmiles` orders them."""
    if not text:
        raise UnreadableError("no SMILES")
    if len(text) > LONGEST_SMILES:
        raise UnreadableError(f"the SMILES is over the limit of {LONGEST_SMILES:,} characters")
    if text.startswith("InChI="):
        raise UnreadableError("an InChI, not a SMILES")
    if not _ONE_SMILES.fullmatch(text):
        raise UnreadableError("invalid SMILES: it holds a space or a character that is not ASCII")
    molecule = chem.MolFromSmiles(text)
    if molecule is None or not molecule.GetNumAtoms():
        raise UnreadableError(
            f"invalid SMILES: {fault(chem, chem.MolFromSmiles(text, sanitize=False))}"
        )
    return molecule


def fault(chem: Any, unchecked: Any) -> str:
    """What is wrong with a molecule that was read without RDKit's checks."""
    if unchecked is None:
        return "it does not parse"
    try:
        kinds = [problem.GetType() for problem in chem.DetectChemistryProblems(unchecked)]
    except RuntimeError:
        kinds = []
    return next((_PROBLEMS[kind] for kind in kinds if kind in _PROBLEMS), "RDKit rejects it")
