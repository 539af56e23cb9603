"""Finding molecules that are listed more than once, with different labels."""

import numpy as np

from foveal.errors import counted, listed
from foveal.graph.arrays import Floats, Ints
from foveal.graph.data import Data
from foveal.graph.hashing import Hashes

_SHOWN = 10


def find_conflicts(data: Data, signatures: Hashes, labels: Floats, rows: Ints) -> list[str]:
    """`labels` has a column for each target. A gap conflicts with nothing."""
    if not len(rows):
        return []
    rows = rows[np.argsort(signatures[rows], kind="stable")]
    starts = np.unique(signatures[rows], return_index=True)[1]
    least, greatest = (f.reduceat(labels[rows], starts) for f in (np.fmin, np.fmax))
    differ = np.flatnonzero((least < greatest).any(axis=1))
    if not len(differ):
        return []
    ends = np.append(starts[1:], len(rows))
    groups = sorted((rows[starts[n] : ends[n]] for n in differ), key=lambda group: group[0])
    shown = "; ".join(listed(data.ids[group]) for group in groups[:_SHOWN])
    count = counted(len(groups), "molecule has", "molecules have")
    return [
        f"{count} duplicates with conflicting labels (ids {shown}"
        f"{'; ...' * (len(groups) > _SHOWN)}). All are kept; correct, average or remove them."
    ]
