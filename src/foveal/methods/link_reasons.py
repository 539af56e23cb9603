"""A pair's reasons, from the attributions of its two fields."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from foveal.fields.pairs import TRAIT_GROUPS
from foveal.fields.pools import Pools
from foveal.methods.field_reasons import along_paths
from foveal.methods.reasons import CENTRE, Reasons, blended


def link_reasons(
    base: float, pools: Pools, nodes: Tensor, amounts: Tensor, traits: Tensor, own: Tensor
) -> Reasons:
    """`nodes` and `amounts` are (2, slots), `traits` (2, traits), and `own` the pair's columns."""
    ends = []
    for pool, parents, read, shares in zip(pools.nodes, pools.parents, nodes, amounts, strict=True):
        slots = (read[read >= 0, None] == pool).int().argmax(1).numpy()
        members, contributions, via = along_paths(
            pool.numpy(), parents.numpy(), slots, shares[read >= 0].numpy()
        )
        ends.append(("end", 1.0, Reasons(0.0, members, contributions, via=via)))
    both = blended(ends)
    other = {name: float(traits[:, group].sum()) for name, group in TRAIT_GROUPS.items()}
    if own.numel():
        other["the pair's columns"] = float(own.sum())
    # One end may lie in the other's field.
    via = np.where(np.isin(both.nodes, nodes[:, 0].numpy()), CENTRE, both.paths)
    return replace(both, base=base, other=other, via=via, exact=False)
