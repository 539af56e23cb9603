"""Mean, maximum and sum of each graph's node states, in one pass."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from foveal.kernels.compiling import array, has_kernel, kernel


def pool(states: Tensor, batch: Tensor, graphs: int) -> Tensor:
    """`[mean ‖ max ‖ sum]`: (nodes, m) to (graphs, 3m). A graph with no nodes gets zeros."""
    if len(states) != len(batch):
        raise ValueError(f"x has {len(states)} nodes, but batch has {len(batch)}")
    return (_Pool.apply if has_kernel(states) else pool_twin)(states, batch, graphs)


def pool_twin(states: Tensor, batch: Tensor, graphs: int) -> Tensor:
    sizes = batch.bincount(minlength=graphs)[:, None]
    total = states.new_zeros(graphs, states.shape[1]).index_add(0, batch, states)
    largest = torch.full_like(total, -torch.inf).scatter_reduce(
        0, batch[:, None].expand_as(states), states, "amax"
    )
    return torch.cat([total / sizes.clamp(min=1), largest.masked_fill(sizes == 0, 0), total], 1)


class _Pool(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, batch: Tensor, graphs: int) -> Tensor:
        pooled = states.new_zeros(graphs, 3, states.shape[1])
        ctx.sizes = pool_forward(array(states), array(batch), array(pooled))
        ctx.save_for_backward(states, batch, pooled[:, 1].clone())
        return pooled.flatten(1)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        states, batch, largest = map(array, ctx.saved_tensors)
        out, upstream = grad.new_empty(states.shape), array(grad.unflatten(1, (3, -1)))
        pool_backward(states, batch, ctx.sizes, largest, upstream, array(out))
        return out, None, None


@kernel
def pool_forward(states: Any, batch: Any, out: Any) -> Any:
    sizes = np.zeros(len(out), states.dtype)
    for node in range(len(states)):
        graph = batch[node]
        if not 0 <= graph < len(out):
            raise IndexError("batch names a graph that is out of range")
        state, largest, total = states[node], out[graph, 1], out[graph, 2]
        if sizes[graph] == 0:
            largest[:] = -np.inf
        sizes[graph] += 1
        for j in range(len(state)):
            total[j] += state[j]
            largest[j] = state[j] if state[j] > largest[j] else largest[j]
    for graph in range(len(out)):
        for j in range(out.shape[2]):
            out[graph, 0, j] = out[graph, 2, j] / max(sizes[graph], 1)
    return sizes


@kernel
def pool_backward(states: Any, batch: Any, sizes: Any, largest: Any, grad: Any, out: Any) -> None:
    zero, one = states.dtype.type(0), states.dtype.type(1)
    # Nodes that tie for a maximum share its gradient, as they do in torch.
    shares = np.zeros_like(largest)
    for node in range(len(states)):
        state, top, ties = states[node], largest[batch[node]], shares[batch[node]]
        for j in range(len(state)):
            ties[j] += one if state[j] == top[j] else zero
    common = np.empty_like(largest)
    for graph in range(len(grad)):
        for j in range(grad.shape[2]):
            shares[graph, j] = grad[graph, 1, j] / shares[graph, j]
            common[graph, j] = grad[graph, 0, j] / sizes[graph] + grad[graph, 2, j]
    for node in range(len(states)):
        graph = batch[node]
        state, top, share, base = states[node], largest[graph], shares[graph], common[graph]
        row = out[node]
        for j in range(len(state)):
            extra = share[j]
            row[j] = base[j] + (extra if state[j] == top[j] else zero)
