"""All that DRGNN does between two products, in one pass each way.

LayerNorm, pooling and the neighbour sums read the same states. As separate operations, they spend
most of their time handing those states from one core's cache to another's.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from foveal.kernels import neighbours, pooling
from foveal.kernels.compiling import array, has_kernel, kernel
from foveal.kernels.sparse import SparseRows


def finish_step(
    raw: Tensor, norm: nn.LayerNorm, links: SparseRows, batch: Tensor, graphs: int
) -> tuple[Tensor, Tensor]:
    """`pool(h)` and `with_neighbours(h)` for `h = norm(raw)`: (graphs, 3m) and (nodes, 2m)."""
    if not len(raw) == len(batch) == len(links) == links.width:
        raise ValueError(f"x has {len(raw)} nodes, batch {len(batch)} and the edges {len(links)}")
    if not has_kernel(raw):
        return finish_step_twin(raw, norm, links, batch, graphs)
    return _Step.apply(raw, norm.weight, norm.bias, norm.eps, links, batch, graphs)


def finish_step_twin(
    raw: Tensor, norm: nn.LayerNorm, links: SparseRows, batch: Tensor, graphs: int
) -> tuple[Tensor, Tensor]:
    states = norm(raw)
    return pooling.pool_twin(states, batch, graphs), neighbours.with_neighbours_twin(states, links)


class _Step(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        raw: Tensor,
        scale: Tensor,
        shift: Tensor,
        eps: float,
        links: SparseRows,
        batch: Tensor,
        graphs: int,
    ) -> tuple[Tensor, Tensor]:
        nodes, width = raw.shape
        pooled, spread = raw.new_zeros(graphs, 3, width), raw.new_empty(nodes, 2 * width)
        ctx.unit, ctx.states = (array(raw.new_empty(nodes, width)) for _ in range(2))
        ctx.links = array(links.indptr), array(links.indices), array(links.values)
        ctx.inverse = _normalise(array(raw), array(scale), array(shift), eps, ctx.unit, ctx.states)
        ctx.sizes = pooling.pool_forward(ctx.states, array(batch), array(pooled))
        neighbours.spread_forward(*ctx.links, ctx.states, array(spread))
        ctx.largest = array(pooled[:, 1].clone())
        ctx.save_for_backward(scale, batch)
        ctx.set_materialize_grads(False)
        return pooled.flatten(1), spread

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, of_pooled: Tensor | None, of_spread: Tensor | None) -> tuple[Any, ...]:
        scale, batch = ctx.saved_tensors
        grad, of_norm = scale.new_empty(ctx.states.shape), scale.new_zeros(2, len(scale))
        out = array(grad)
        if of_pooled is None:
            out[:] = 0
        else:
            upstream = array(of_pooled.unflatten(1, (3, -1)))
            pooling.pool_backward(ctx.states, array(batch), ctx.sizes, ctx.largest, upstream, out)
        if of_spread is not None:
            neighbours.spread_backward(*ctx.links, array(of_spread), out)
        _normalise_backward(ctx.unit, ctx.inverse, array(scale), out, *array(of_norm))
        return grad, *of_norm, None, None, None, None


@kernel
def _normalise(raw: Any, scale: Any, shift: Any, eps: float, unit: Any, states: Any) -> Any:
    nodes, width = raw.shape
    inverse, number = np.empty(nodes, raw.dtype), raw.dtype.type
    for node in range(nodes):
        mean, variance = number(0), number(0)
        for j in range(width):
            mean += raw[node, j]
        mean /= number(width)
        for j in range(width):
            variance += (raw[node, j] - mean) * (raw[node, j] - mean)
        factor = inverse[node] = number(1 / np.sqrt(variance / width + eps))
        for j in range(width):
            unit[node, j] = (raw[node, j] - mean) * factor
        for j in range(width):
            states[node, j] = unit[node, j] * scale[j] + shift[j]
    return inverse


@kernel
def _normalise_backward(
    unit: Any, inverse: Any, scale: Any, grad: Any, of_scale: Any, of_shift: Any
) -> None:
    """Turns `grad` from that of the states into that of the raw values."""
    nodes, width = unit.shape
    number = unit.dtype.type
    for node in range(nodes):
        mean, along, factor = number(0), number(0), inverse[node]
        for j in range(width):
            of_scale[j] += grad[node, j] * unit[node, j]
            of_shift[j] += grad[node, j]
        for j in range(width):
            mean += grad[node, j] * scale[j]
            along += grad[node, j] * scale[j] * unit[node, j]
        mean, along = mean / number(width), along / number(width)
        for j in range(width):
            grad[node, j] = (grad[node, j] * scale[j] - mean - unit[node, j] * along) * factor
