"""From SMILES and MOL blocks to RDKit's molecules, or to the reason why not."""

import re
from functools import cache
from typing import Any

LONGEST_SMILES = 5_000
# RDKit stops at a space or a foreign letter, and would take `C C O` for methane.
_ONE_SMILES = re.compile(r"[!-~]+( \|[ -~]*\|)?")
_NOT_PLAIN = re.compile(r"[@/\\|<>]|\[(?![CNOSPcnos][-+H\]])")
_MOST_DETOURS = 12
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
    if text.startswith("**") and text.endswith("**"):
        raise UnreadableError("invalid SMILES: remove the ** around it, which would count as atoms")
    if not _ONE_SMILES.fullmatch(text):
        raise UnreadableError("invalid SMILES: it holds a space or a character that is not ASCII")
    molecule = chem.MolFromSmiles(text, sanitize=False)
    if molecule is not None:
        _check_rings(chem, molecule)
        # A failure is left to the full reading below.
        if not _NOT_PLAIN.search(text) and not chem.SanitizeMol(molecule, _plain_steps(chem), True):
            return molecule
        molecule = chem.MolFromSmiles(text)
    if molecule is None or not molecule.GetNumAtoms():
        unchecked = chem.MolFromSmiles(text, sanitize=False)
        raise UnreadableError(f"invalid SMILES: {_fault(chem, unchecked)}")
    return molecule


def smiles_of_block(chem: Any, block: str) -> str:
    """The SMILES of a MOL block, with the stereochemistry of its wedges or coordinates."""
    # The title may hold any letters, and RDKit has no use for it.
    block = "\n" + block.partition("\n")[2].encode("ascii", "replace").decode()
    unchecked = chem.MolFromMolBlock(block, sanitize=False)
    if unchecked is not None:
        if not unchecked.GetNumAtoms():
            raise UnreadableError("the record has no atoms")
        if unchecked.GetNumAtoms() > LONGEST_SMILES:
            raise UnreadableError(f"the record is over the limit of {LONGEST_SMILES:,} atoms")
        _check_rings(chem, unchecked)
        if (molecule := chem.MolFromMolBlock(block)) is not None:
            return str(chem.MolToSmiles(molecule))
    raise UnreadableError(f"invalid record: {_fault(chem, unchecked)}")


@cache
def _plain_steps(chem: Any) -> int:
    """Without stereochemistry, hydrogen atoms and metals, half of RDKit's work can be left out."""
    flags = chem.SanitizeFlags
    needless = flags.SANITIZE_CLEANUP_ORGANOMETALLICS | flags.SANITIZE_CLEANUPCHIRALITY
    return int(flags.SANITIZE_ALL & ~(needless | flags.SANITIZE_CLEANUPATROPISOMERS))


def _check_rings(chem: Any, unchecked: Any) -> None:
    """RDKit lists every way around a large ring, and each small ring on it may double them."""
    atoms, bonds = unchecked.GetNumAtoms(), unchecked.GetNumBonds()
    if (
        atoms < 3 * _MOST_DETOURS
        or bonds - atoms + len(chem.GetMolFrags(unchecked)) <= _MOST_DETOURS
    ):
        return
    rings = [set(ring) for ring in chem.GetSSSR(chem.Mol(unchecked))]
    for large in (ring for ring in rings if len(ring) > 2 * _MOST_DETOURS):
        if sum(len(ring & large) == len(ring) / 2 + 1 for ring in rings) > _MOST_DETOURS:
            raise UnreadableError(f"a large ring runs through over {_MOST_DETOURS} small ones")


def _fault(chem: Any, unchecked: Any) -> str:
    """What is wrong with a molecule that was read without RDKit's checks."""
    if unchecked is None:
        return "it does not parse"
    try:
        kinds = [problem.GetType() for problem in chem.DetectChemistryProblems(unchecked)]
    except RuntimeError:
        kinds = []
    return next((_PROBLEMS[kind] for kind in kinds if kind in _PROBLEMS), "RDKit rejects it")
