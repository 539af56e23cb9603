"""What a model keeps of the way its molecules were featurised."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from foveal.chemistry.featuriser import VERSION
from foveal.errors import InputError
from foveal.graph.arrays import Bools, Ints
from foveal.graph.graph_set import GraphSet


@dataclass(frozen=True)
class MoleculeEncoder:
    version: int

    @classmethod
    def fit(cls, data: GraphSet, rows: Ints) -> Self:
        return cls(VERSION)

    def unfamiliar(self, data: GraphSet) -> Bools:
        return np.zeros(len(data), bool)

    def to_json(self) -> dict[str, Any]:
        return {"featuriser": self.version}

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> Self:
        version = int(state["featuriser"])
        if version > VERSION:
            raise InputError(
                f"the model's molecules were described by featuriser version {version}, and this "
                f"release has version {VERSION}; upgrade Foveal"
            )
        return cls(version)
