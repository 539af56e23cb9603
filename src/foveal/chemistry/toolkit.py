"""RDKit, which is an extra: imported on first use, and kept quiet."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from foveal.errors import missing_extra


@contextmanager
def rdkit() -> Iterator[Any]:
    """`rdkit.Chem`, with its log off until the block ends."""
    try:
        from rdkit import Chem, rdBase
    except ImportError as error:
        raise missing_extra("chem", "Reading molecules") from error
    silence = rdBase.BlockLogs()
    try:
        yield Chem
    finally:
        del silence
