"""Weighted sums along a list of edges. The tests' oracle is PyTorch Geometric."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from foveal.kernels.compiling import array, kernel


def edge_sums(x: Tensor, edge_index: Tensor, weights: Tensor) -> Tensor:
    """`Σ_{u → v} w_uv x_u` for each head: `x` is (nodes, heads, m), `weights` (edges, heads)."""
    return _Sums.apply(x, edge_index, weights)


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, edge_index: Tensor, weights: Tensor) -> Tensor:
        ctx.save_for_backward(x, edge_index, weights)
        out = x.new_zeros(x.shape)
        _add(*array(edge_index), array(weights), array(x), array(out))
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, Tensor | None]:
        x, (sources, targets), weights = map(array, ctx.saved_tensors)
        upstream, of_x, of_weights = array(grad), grad.new_zeros(x.shape), None
        _add(targets, sources, weights, upstream, array(of_x))
        if ctx.needs_input_grad[2]:
            of_weights = grad.new_empty(weights.shape)
            _dots(sources, targets, x, upstream, array(of_weights))
        return of_x, None, of_weights


@kernel
def _add(sources: Any, targets: Any, weights: Any, x: Any, out: Any) -> None:
    for edge in range(len(sources)):
        source, target = sources[edge], targets[edge]
        if not (0 <= source < len(x) and 0 <= target < len(x)):
            raise IndexError("an edge names a node that is out of range")
        for head in range(x.shape[1]):
            weight = weights[edge, head]
            for j in range(x.shape[2]):
                out[target, head, j] += weight * x[source, head, j]


@kernel
def _dots(sources: Any, targets: Any, x: Any, grad: Any, out: Any) -> None:
    for edge in range(len(sources)):
        source, target = sources[edge], targets[edge]
        for head in range(x.shape[1]):
            total = out.dtype.type(0)
            for j in range(x.shape[2]):
                total += x[source, head, j] * grad[target, head, j]
            out[edge, head] = total
