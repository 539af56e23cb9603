"""A molecule's skeleton, from RDKit's drawer.

Only coordinates and letters are taken from RDKit's SVG. That makes it several times smaller, rids
it of the inline styles that the pages forbid, and leaves no way in for markup in a SMILES.
"""

import re
from html import unescape
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from foveal.graph.arrays import Floats
from foveal.reports.layout import HEIGHT, WIDTH

_MOST_ATOMS = 200
_PATH = re.compile(r"<path [^>]*?d='([MLQCZ\d\s.,-]+)'([^>]*)>")
_LETTER = re.compile(r"<text x='([\d.-]+)' y='([\d.-]+)'[^>]*?font-size:(\d+)px[^>]*>([^<]*)<")


class Skeleton(NamedTuple):
    points: Floats
    symbols: list[str]
    bonds: list[tuple[int, int]]
    lines: Markup
    wedges: Markup
    letters: list[tuple[float, float, int, str]]
    """Each one's x, y, size and text."""


def skeleton(smiles: str) -> Skeleton | None:
    """None without RDKit, or for a molecule that it cannot read or that is too large to see."""
    try:
        from rdkit import Chem, rdBase
        from rdkit.Chem.Draw import rdMolDraw2D
    except ImportError:
        return None
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles) if smiles.isascii() else None
        if molecule is None or not 0 < molecule.GetNumAtoms() <= _MOST_ATOMS:
            return None
        drawer = rdMolDraw2D.MolDraw2DSVG(WIDTH, HEIGHT, -1, -1, True)
        options: Any = drawer.drawOptions()
        options.useBWAtomPalette()  # Colour is kept for the contributions.
        options.clearBackground, options.padding, options.fixedBondLength = False, 0.09, 34
        options.maxFontSize = 16
        try:
            drawer.DrawMolecule(molecule)
        except (RuntimeError, ValueError):
            return None
        drawer.FinishDrawing()
    drawing, paths = drawer.GetDrawingText(), {False: "", True: ""}
    for path, style in _PATH.findall(drawing):
        paths["fill:none" not in style] += re.sub(r"\s*([A-Z])\s*", r"\1", path)
    return Skeleton(
        np.array([tuple(drawer.GetDrawCoords(n)) for n in range(molecule.GetNumAtoms())]),
        [atom.GetSymbol() for atom in molecule.GetAtoms()],
        [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in molecule.GetBonds()],
        Markup(paths[False]),
        Markup(paths[True]),
        [(float(x), float(y), int(em), unescape(t)) for x, y, em, t in _LETTER.findall(drawing)],
    )
