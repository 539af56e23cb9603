"""PyTorch Geometric's layers, with their messages summed in one pass on a CPU.

The weights and results are theirs. They would make a copy of a state for every edge.
"""

from typing import Any

from torch import Tensor
from torch_geometric import nn as geometric

from foveal.kernels.compiling import has_kernel
from foveal.kernels.edge_sums import edge_sums


def _propagate(layer: Any, edge_index: Tensor, size: Any = None, **given: Any) -> Tensor:
    """`Σ_{u → v} w_uv x_u`, or the mean. With heads, `x` is (nodes, heads, m)."""
    x = given["x"][0] if isinstance(given["x"], tuple) else given["x"]
    if not has_kernel(x):
        return geometric.MessagePassing.propagate(layer, edge_index, size, **given)
    weights, targets = given.get("alpha", given.get("edge_weight")), edge_index[1]
    if weights is None and layer.aggr == "mean":
        weights = targets.bincount().to(x.dtype).reciprocal()[targets]
    elif weights is None:
        weights = x.new_ones(len(targets))
    if x.ndim == 3:
        return edge_sums(x, edge_index, weights)
    return edge_sums(x[:, None], edge_index, weights[:, None]).squeeze(1)


# PyTorch Geometric replaces a `propagate` that a class only inherits.
class GCN(geometric.GCNConv):
    propagate = _propagate


class SAGE(geometric.SAGEConv):
    propagate = _propagate


class GAT(geometric.GATConv):
    propagate = _propagate


class GIN(geometric.GINConv):
    propagate = _propagate


class MixHop(geometric.MixHopConv):
    propagate = _propagate
