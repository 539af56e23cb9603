"""What GRARF's Figure 4 needs of a trained model, boiled down to a few numbers for each degree.

A degree counts a node's neighbours, noise among them, and not the node itself.
"""

from typing import Any

import numpy as np
import torch

from foveal.graph.arrays import Bools, Floats, Ints
from foveal.methods.field import FieldModel
from foveal.methods.grarf import GRARFModel
from foveal.methods.model import Model
from foveal.nn.inputs import as_features, as_links
from foveal.training.problem import Inputs

QUANTILES = (0.025, 0.25, 0.5, 0.75, 0.975, 1.0)
COMPARED_DEGREES = (2, 5, 10)
BIN_EDGES = np.linspace(0, 2.5, 51)
"""In units of the even weight, 1 / (degree + 1). The last bin also takes all above it."""


@torch.no_grad()
def attention_of(gat: Any, inputs: Inputs) -> tuple[Ints, Ints, Floats]:
    """Each edge's source and centre, and its weight under every head of every layer."""
    states, weights = gat.eval().first(as_features(inputs.x)), []
    edge_index = _edge_index(inputs)
    for layer in gat.layers:
        states, (with_loops, alpha) = layer(states, edge_index, return_attention_weights=True)
        states = states.relu()
        weights.append(alpha)
    sources, centres = with_loops.numpy()
    return sources, centres, torch.cat(weights, 1).double().numpy()


def attention_by_degree(centres: Ints, weights: Floats) -> dict[str, Any]:
    """`bound` is the least C of Lemma 1: half the widest range of energies about one centre."""
    degrees, energies = np.bincount(centres) - 1, np.log(weights.clip(min=1e-38))
    high = np.full((len(degrees), weights.shape[1]), -np.inf)
    low = -high
    np.maximum.at(high, centres, energies)
    np.minimum.at(low, centres, energies)
    rows = [
        [int(degree), int(nodes), *_short(np.quantile(of_degree, QUANTILES))]
        for degree, nodes in zip(*np.unique(degrees[degrees > 0], return_counts=True), strict=True)
        for of_degree in [weights[degrees[centres] == degree]]
    ]
    return {"bound": float((high - low).max() / 2), "degrees": rows}


def attention_on_noise(
    sources: Ints, centres: Ints, weights: Floats, is_noise: Bools
) -> dict[str, Any]:
    """Histograms of the weights that true nodes give their true and their noise neighbours."""
    degrees, found = np.bincount(centres) - 1, {}
    for degree in COMPARED_DEGREES:
        edges = (degrees[centres] == degree) & ~is_noise[centres] & (sources != centres)
        relative, noisy = weights[edges] * (degree + 1), is_noise[sources[edges]]
        found[str(degree)] = {
            kind: np.histogram(relative[rows].clip(max=BIN_EDGES[-1]), BIN_EDGES)[0].tolist()
            for kind, rows in (("true", ~noisy), ("noise", noisy))
        }
    return found


@torch.no_grad()
def members_of(model: Model, inputs: Inputs, rows: Ints) -> Ints:
    """The nodes that each field reads besides its centre, padded with -1."""
    if isinstance(model, FieldModel):
        fields, is_read = model.fields(inputs, rows)
        return fields.members.masked_fill(~is_read, -1)[:, 1:].numpy()
    assert isinstance(model, GRARFModel)
    fields = model.eval().network.fields(as_features(inputs.x), _edge_index(inputs))
    return fields.members[rows, 1:].numpy()


def noise_in_fields(members: Ints, inputs: Inputs, rows: Ints, is_noise: Bools) -> list[list[int]]:
    """For each degree: it, the centres, their noise neighbours, members, and noise members."""
    links = inputs.graph.neighbours[0]
    degrees, present = links.degrees[rows], members >= 0
    around = np.bincount(links.rows, is_noise[links.indices], links.size)[rows]
    counts = [np.ones(len(rows)), around, present.sum(1), (is_noise[members] & present).sum(1)]
    return [
        [int(degree), *(int(count[degrees == degree].sum()) for count in counts)]
        for degree in np.unique(degrees[degrees > 0])
    ]


def _edge_index(inputs: Inputs) -> torch.Tensor:
    return as_links(inputs.graph.neighbours[0]).edge_index


def _short(values: Floats) -> list[float]:
    return [float(f"{value:.4g}") for value in values]
