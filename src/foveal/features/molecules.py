"""What a model keeps of its molecules: how they were featurised, and what they were like."""

from dataclasses import dataclass
from typing import Any, Self

from foveal.chemistry.featuriser import VERSION
from foveal.chemistry.novelty import Novelty
from foveal.errors import InputError
from foveal.graph.arrays import Ints
from foveal.graph.graph_set import GraphSet


class NewerFeaturiserError(InputError):
    """The stored model is whole, but this release cannot describe molecules as it needs."""


@dataclass(frozen=True)
class MoleculeEncoder:
    version: int
    novelty: Novelty

    @classmethod
    def fit(cls, data: GraphSet, rows: Ints) -> Self:
        return cls(VERSION, Novelty.fit(data[rows]))

    def to_json(self) -> dict[str, Any]:
        return {"featuriser": self.version, "novelty": self.novelty.to_json()}

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> Self:
        version = int(state["featuriser"])
        if version > VERSION:
            raise NewerFeaturiserError(
                f"the model's molecules were described by featuriser version {version}, and this "
                f"release has version {VERSION}; upgrade Foveal"
            )
        return cls(version, Novelty.from_json(state["novelty"]))
