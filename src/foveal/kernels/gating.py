"""Each node's state beside the sum of its neighbours', with a gate for each edge and channel."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from foveal.kernels.compiling import array, has_kernel, kernel
from foveal.kernels.sparse import SparseRows


def with_gated_neighbours(states: Tensor, links: SparseRows, gates: Tensor) -> Tensor:
    """`[h_v ‖ Σ_u g_uv ⊙ h_u]`: (nodes, m) and (entries, m) to (nodes, 2m).

    The gates take the place of the links' values.
    """
    wanted = (len(links.indices), states.shape[1])
    if not len(states) == len(links) == links.width or gates.shape != wanted:
        raise ValueError(f"expected {len(links)} nodes and gates of shape {wanted}")
    if has_kernel(states):
        return _Gated.apply(states, links, gates)
    return with_gated_neighbours_twin(states, links, gates)


def with_gated_neighbours_twin(states: Tensor, links: SparseRows, gates: Tensor) -> Tensor:
    messages = states.index_select(0, links.indices.long()) * gates
    return torch.cat([states, torch.zeros_like(states).index_add(0, links.rows, messages)], 1)


class _Gated(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, links: SparseRows, gates: Tensor) -> Tensor:
        ctx.pattern = array(links.indptr), array(links.indices)
        ctx.save_for_backward(states, gates)
        out = states.new_empty(len(states), 2 * states.shape[1])
        _forward(*ctx.pattern, array(states), array(gates), array(out))
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, Tensor]:
        states, gates = ctx.saved_tensors
        of_states = grad[:, : states.shape[1]].clone(memory_format=torch.contiguous_format)
        of_gates = gates.new_empty(gates.shape)
        _backward(*ctx.pattern, *map(array, (states, gates, grad, of_states, of_gates)))
        return of_states, None, of_gates


@kernel
def _forward(indptr: Any, indices: Any, states: Any, gates: Any, out: Any) -> None:
    width = states.shape[1]
    for node in range(len(states)):
        state, own, total = states[node], out[node, :width], out[node, width:]
        for j in range(width):
            own[j] = state[j]
            total[j] = 0
        for entry in range(indptr[node], indptr[node + 1]):
            gate, source = gates[entry], states[indices[entry]]
            for j in range(width):
                total[j] += gate[j] * source[j]


@kernel
def _backward(
    indptr: Any, indices: Any, states: Any, gates: Any, grad: Any, of_states: Any, of_gates: Any
) -> None:
    width = states.shape[1]
    for node in range(len(states)):
        upstream = grad[node, width:]
        for entry in range(indptr[node], indptr[node + 1]):
            source, of_source = states[indices[entry]], of_states[indices[entry]]
            gate, of_gate = gates[entry], of_gates[entry]
            for j in range(width):
                of_source[j] += gate[j] * upstream[j]
            for j in range(width):
                of_gate[j] = source[j] * upstream[j]
