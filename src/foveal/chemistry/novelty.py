"""Whether a molecule is unlike those of training, in a time that does not depend on how many."""

import base64
import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from foveal.chemistry.skeleton import Skeleton
from foveal.graph.arrays import Bools, Floats, owners_of
from foveal.graph.graph_set import GraphSet
from foveal.graph.hashing import Hashes

_ATOM_TRAITS = ("degree", "hydrogens", "in a ring", "positive", "negative")
_RADIUS = 2
_USUAL_SHARE = 0.97
_BITS_EACH = 32
_MOST_BITS = 2**23
_TIMES_LARGEST = 1.5


@dataclass(frozen=True, eq=False)
class Novelty:
    seen: np.ndarray
    """Packed bits, set at the hash of each atom environment of training, up to two bonds wide."""
    threshold: float
    """Few training molecules score higher for the environments that the others lack."""
    elements: list[int]
    most_atoms: int

    @classmethod
    def fit(cls, data: GraphSet) -> Self:
        skeleton, sizes = Skeleton.of(data), np.diff(data.offsets)
        hashes, owners = _environments(skeleton), owners_of(data.offsets)
        distinct, which = np.unique(hashes.ravel(), return_inverse=True)
        which = which.reshape(hashes.shape)
        bits = np.zeros(min(_BITS_EACH * max(len(distinct), 1), _MOST_BITS), bool)
        bits[distinct % np.uint64(len(bits))] = True
        # Left out in turn, with its copies, a molecule takes the environments that it alone has.
        twins = np.unique(skeleton.totals(hashes[-1]), return_inverse=True)[1][owners]
        holder = np.zeros(len(distinct), np.int64)
        holder[which] = twins
        shared = np.zeros(len(distinct), bool)
        shared[which[holder[which] != twins]] = True
        scores = _scores(data, ~shared[which])
        threshold = float(np.quantile(scores, _USUAL_SHARE)) if len(scores) else 1.0
        elements = np.unique(skeleton.elements()).tolist()
        return cls(np.packbits(bits), threshold, elements, int(sizes.max(initial=0)))

    def unfamiliar(self, data: GraphSet) -> Bools:
        """Too many new environments, a new element, or far more atoms than any in training."""
        skeleton, sizes = Skeleton.of(data), np.diff(data.offsets)
        places = (_environments(skeleton) % np.uint64(8 * len(self.seen))).astype(np.int64)
        unseen = (self.seen[places >> 3] >> (7 - (places & 7))) & 1 == 0
        foreign = ~np.isin(skeleton.elements(), self.elements)
        return (
            (_scores(data, unseen) > self.threshold)
            | (_scores(data, foreign[None]) > 0)
            | (sizes > _TIMES_LARGEST * self.most_atoms)
        )

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"seen": base64.b64encode(zlib.compress(self.seen.tobytes())).decode()}

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> Self:
        try:
            seen = zlib.decompressobj().decompress(base64.b64decode(state["seen"]), _MOST_BITS // 8)
        except zlib.error:
            seen = b""
        if not seen:
            raise ValueError("the environments of the training molecules cannot be unpacked")
        elements = [int(element) for element in state["elements"]]
        threshold, most_atoms = float(state["threshold"]), int(state["most_atoms"])
        return cls(np.frombuffer(seen, np.uint8), threshold, elements, most_atoms)


def _environments(skeleton: Skeleton) -> Hashes:
    """(radii, atoms): Morgan's environments, as in a circular fingerprint."""
    return np.stack(list(skeleton.environments(skeleton.colours(_ATOM_TRAITS), _RADIUS)))


def _scores(data: GraphSet, marks: Bools) -> Floats:
    """For each molecule, its marked atoms over the root of its size.

    A plain share would flag only the smallest molecules, and a count only the largest.
    """
    totals = np.bincount(owners_of(data.offsets), marks.mean(axis=0), len(data))
    return totals / np.sqrt(np.maximum(np.diff(data.offsets), 1))
