"""Sparse matrices in CSR form, and their product with a dense one."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.autograd.function import once_differentiable

from foveal.kernels.compiling import array, has_kernel, kernel


@dataclass(frozen=True, eq=False)
class SparseRows:
    """Row `r` holds `values[i]` in column `indices[i]`, for `indptr[r] <= i < indptr[r + 1]`."""

    indptr: Tensor
    indices: Tensor
    values: Tensor
    width: int

    @classmethod
    def from_arrays(cls, indptr: Any, indices: Any, values: Any, width: int) -> Self:
        return cls(
            torch.from_numpy(indptr.astype(np.int64, copy=False)),
            torch.from_numpy(indices.astype(np.int32, copy=False)),
            torch.ones(len(indices)) if values is None else torch.from_numpy(values).float(),
            width,
        )

    @classmethod
    def from_scipy(cls, matrix: Any) -> Self:
        return cls.from_arrays(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1])

    @classmethod
    def from_edge_index(cls, edge_index: Tensor, nodes: int) -> tuple[Self, Tensor]:
        """Row `v` lists the sources of the edges into `v`. Also gives each entry's edge number."""
        if edge_index.numel() and (edge_index.min() < 0 or edge_index.max() >= nodes):
            raise IndexError(f"edge_index must hold node numbers from 0 to {nodes - 1}")
        sources, targets = edge_index.long()
        order = targets.argsort(stable=True)
        indptr = targets.new_zeros(nodes + 1)
        indptr[1:] = targets.bincount(minlength=nodes).cumsum(0)
        ones = torch.ones(len(order), device=edge_index.device)
        return cls(indptr, sources[order].int(), ones, nodes), order

    @classmethod
    def from_padded(cls, columns: Tensor, width: int) -> Self:
        """A one in each column that a row of `columns` names; -1 is padding."""
        present = columns >= 0
        indptr = torch.cat([columns.new_zeros(1), present.sum(1).cumsum(0)]).long()
        indices = columns[present].int()
        return cls(indptr, indices, torch.ones_like(indices, dtype=torch.float32), width)

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @property
    def sizes(self) -> Tensor:
        return self.indptr.diff()

    @property
    def rows(self) -> Tensor:
        """The row of each entry."""
        return torch.repeat_interleave(self.sizes, output_size=len(self.indices))

    @property
    def edge_index(self) -> Tensor:
        """The inverse of `from_edge_index`: (2, entries)."""
        return torch.stack([self.indices.long(), self.rows])

    def to_scipy(self) -> sparse.csr_array:
        parts = tuple(array(part.cpu()) for part in (self.values, self.indices, self.indptr))
        return sparse.csr_array(parts, shape=(len(self), self.width))

    def to(self, device: torch.device) -> Self:
        if device == self.indptr.device:
            return self
        parts = self.indptr, self.indices, self.values
        indptr, indices, values = (part.to(device) for part in parts)
        return type(self)(indptr, indices, values, self.width)

    def with_values(self, values: Tensor) -> Self:
        return replace(self, values=values)

    def averaging(self) -> Self:
        """Each row divided by its number of entries."""
        return self.with_values(self.values / self.sizes[self.rows])

    def __getitem__(self, rows: Tensor) -> Self:
        entries, indptr = runs_of(self.indptr, rows)
        return type(self)(indptr, self.indices[entries], self.values[entries], self.width)

    def compact(self) -> tuple[Self, Tensor]:
        """This matrix without its empty columns, and the numbers of those kept."""
        kept, indices = self.indices.unique(return_inverse=True)
        return replace(self, indices=indices.int(), width=len(kept)), kept.long()

    def __matmul__(self, dense: Tensor) -> Tensor:
        if len(dense) != self.width:
            raise ValueError(f"expected {self.width} rows, got {len(dense)}")
        if not has_kernel(dense):
            return product_twin(self, dense)
        return _Product.apply(self, self.values.to(dense.dtype), dense)


def runs_of(offsets: Tensor, runs: Tensor) -> tuple[Tensor, Tensor]:
    """The positions that the given runs cover, end to end, and the runs' offsets among them."""
    starts = offsets[runs]
    sizes = offsets[runs + 1] - starts
    gathered = torch.cat([sizes.new_zeros(1), sizes.cumsum(0)])
    positions = (starts - gathered[:-1]).repeat_interleave(sizes)
    positions += torch.arange(len(positions), device=positions.device)
    return positions, gathered


def product_twin(matrix: SparseRows, dense: Tensor) -> Tensor:
    terms = dense.index_select(0, matrix.indices.long()) * matrix.values.to(dense.dtype)[:, None]
    return dense.new_zeros(len(matrix), dense.shape[1]).index_add(0, matrix.rows, terms)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: SparseRows, values: Tensor, dense: Tensor) -> Tensor:
        ctx.pattern = array(matrix.indptr), array(matrix.indices)
        ctx.save_for_backward(values, dense)
        out = dense.new_empty(len(matrix), dense.shape[1])
        _gather(*ctx.pattern, array(values), array(dense), array(out))
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        values, dense = ctx.saved_tensors
        upstream, values_grad, dense_grad = array(grad), None, None
        if ctx.needs_input_grad[1]:
            values_grad = values.new_empty(values.shape)
            _dots(*ctx.pattern, upstream, array(dense), array(values_grad))
        if ctx.needs_input_grad[2]:
            dense_grad = dense.new_zeros(dense.shape)
            _scatter(*ctx.pattern, array(values), upstream, array(dense_grad))
        return None, values_grad, dense_grad


@kernel
def _gather(indptr: Any, indices: Any, values: Any, dense: Any, out: Any) -> None:
    for row in range(len(out)):
        total = out[row]
        total[:] = 0
        for entry in range(indptr[row], indptr[row + 1]):
            value, source = values[entry], dense[indices[entry]]
            for j in range(len(total)):
                total[j] += value * source[j]


@kernel
def _scatter(indptr: Any, indices: Any, values: Any, grad: Any, out: Any) -> None:
    for row in range(len(grad)):
        source = grad[row]
        for entry in range(indptr[row], indptr[row + 1]):
            value, total = values[entry], out[indices[entry]]
            for j in range(len(total)):
                total[j] += value * source[j]


@kernel
def _dots(indptr: Any, indices: Any, grad: Any, dense: Any, out: Any) -> None:
    for row in range(len(grad)):
        left = grad[row]
        for entry in range(indptr[row], indptr[row + 1]):
            right, total = dense[indices[entry]], out.dtype.type(0)
            for j in range(len(left)):
                total += left[j] * right[j]
            out[entry] = total
