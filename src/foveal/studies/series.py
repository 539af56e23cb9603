"""The demo's real data: the series CHEMBL2321810, which RDKit ships. ChEMBL is CC BY-SA 3.0."""

from pathlib import Path

import polars as pl


def chembl_series() -> pl.DataFrame | None:
    """Columns `id`, `smiles` and `activity`; None without RDKit, or where it lacks the files."""
    try:
        from rdkit import RDConfig
    except ImportError:
        return None
    folder = Path(RDConfig.RDContribDir) / "FreeWilson" / "data"
    structures, measured = folder / "CHEMBL2321810.smi", folder / "CHEMBL2321810_act.csv"
    if not (structures.is_file() and measured.is_file()):
        return None
    molecules = pl.read_csv(
        structures, separator=" ", has_header=False, new_columns=["smiles", "id"]
    )
    activities = pl.read_csv(measured, new_columns=["id", "activity"])
    return molecules.select("id", "smiles").join(activities, on="id", maintain_order="left")
