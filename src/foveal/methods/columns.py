"""From the gradients at a network's first layer to the input columns' parts in a score."""

import numpy as np
from torch import Tensor

from foveal.graph.arrays import Floats, Ints, Matrix, gather_runs, owners_of
from foveal.nn.inputs import FeatureLinear


def column_parts(x: Matrix, nodes: Ints, layer: FeatureLinear, gradients: Tensor) -> Floats:
    """`Σ_v x_vj (W_j · gradient_v)` for each column `j`. `gradients` has a row for each node."""
    weight, upstream = layer.weight.detach().numpy(), gradients.numpy()
    if isinstance(x, np.ndarray):
        return (x[nodes] * (upstream @ weight.T)).sum(0, dtype=np.float64)
    entries, offsets = gather_runs(x.indptr, nodes)
    columns = x.indices[entries]
    parts = np.einsum("ew,ew->e", weight[columns], upstream[owners_of(offsets)]) * x.data[entries]
    return np.bincount(columns, parts, x.shape[1]).astype(np.float64)
