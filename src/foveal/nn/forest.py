"""Boosted trees as plain tensors, so that they are stored without a pickle."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from foveal.kernels.compiling import array
from foveal.kernels.forest import add_leaves


class Forest(nn.Module):
    """`out = base + Σ_t leaf_t(x)`: (rows, features) to (rows, out)."""

    base: Tensor
    roots: Tensor
    outputs: Tensor
    branches: Tensor
    values: Tensor

    def __init__(self, out_channels: int, trees: int = 0, nodes: int = 0) -> None:
        super().__init__()
        self.register_buffer("base", torch.zeros(out_channels, dtype=torch.float64))
        self.register_buffer("roots", torch.zeros(trees, dtype=torch.int64))
        self.register_buffer("outputs", torch.zeros(trees, dtype=torch.int64))
        self.register_buffer("branches", torch.zeros(nodes, 3, dtype=torch.int32))
        self.register_buffer("values", torch.zeros(nodes, dtype=torch.float64))

    @classmethod
    def from_trees(cls, base: Any, trees: Sequence[tuple[int, Any]]) -> Self:
        """Each tree is its output's number and the node records of scikit-learn's booster."""
        forest, start = cls(len(base), len(trees), sum(len(nodes) for _, nodes in trees)), 0
        forest.base = torch.tensor(base, dtype=torch.float64)
        for number, (output, nodes) in enumerate(trees):
            leaf, span = nodes["is_leaf"].astype(bool), slice(start, start + len(nodes))
            forest.roots[number], forest.outputs[number] = start, output
            array(forest.branches)[span] = np.column_stack(
                [
                    np.where(leaf, -1, nodes["feature_idx"]),
                    nodes["left"] + start,
                    nodes["right"] + start,
                ]
            )
            array(forest.values)[span] = np.where(leaf, nodes["value"], nodes["num_threshold"])
            start += len(nodes)
        return forest

    def forward(self, x: Tensor) -> Tensor:
        out = self.base.repeat(len(x), 1)
        add_leaves(*map(array, (x, self.roots, self.outputs, self.branches, self.values, out)))
        return out.float()
