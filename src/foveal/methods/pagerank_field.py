"""`pagerank-field`: the field that nothing learns, after PPRGo (Bojchevski et al. 2020)."""

import numpy as np
import torch
from torch import Tensor

from foveal.graph.arrays import Ints
from foveal.kernels.pagerank import rank_nearby
from foveal.kernels.sparse import SparseRows
from foveal.methods.mlp import MLPModel
from foveal.nn.inputs import as_features
from foveal.training.problem import Inputs, Scorer


class PageRankField(MLPModel):
    """`Σ_v share_v MLP(x_v)` over the centre and its `field_size` highest-ranked nodes."""

    def scorer(self, inputs: Inputs) -> Scorer:
        adjacency, size = inputs.graph.neighbours[0], len(inputs.graph)
        ranked = rank_nearby(
            adjacency.indptr, adjacency.indices, np.arange(size), self.options.field_size + 1
        )
        shares = ranked.ranks / ranked.ranks.sum(1, keepdims=True)
        fields = SparseRows.from_padded(torch.from_numpy(ranked.nodes), size)
        fields = fields.with_values(torch.from_numpy(shares[ranked.nodes >= 0]))

        def score(rows: Ints) -> Tensor:
            means, read = fields[torch.from_numpy(rows)].compact()
            return means @ self.network(as_features(inputs.x[read.numpy()]))

        return score
