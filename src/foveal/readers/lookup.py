"""Finding many text ids among many.

A join on the text itself waits on memory for every comparison once the ids outgrow the processor's
cache. Looking up 64-bit hashes does not. Listed ids are always told apart; an unlisted one is
mistaken for a listed one with a chance of `len(ids) / 2**64`.
"""

from itertools import count

import numpy as np
import polars as pl

from foveal.graph.arrays import Ints, offsets_of

_BLOCK = 2**17


def positions(values: pl.Series, ids: pl.Series) -> Ints:
    """Each value's position among the distinct `ids`, or -1."""
    for seed in count():
        hashes = ids.hash(seed).to_numpy()
        order = np.argsort(hashes)
        hashes = hashes[order]
        if (hashes[1:] != hashes[:-1]).all() or len(np.unique(hashes)) == ids.n_unique():
            break
    # A hash's leading bits give the place in the sorted hashes where its search starts.
    bits = len(ids).bit_length() + 1
    shift = np.uint64(64 - bits)
    starts = offsets_of(np.bincount((hashes >> shift).view(np.int64), minlength=2**bits))
    starts = starts.astype(np.int32)
    # A last entry, greater than all others, ends every search.
    hashes = np.append(hashes, np.uint64(2**64 - 1))
    order = np.append(order, -1).astype(np.int32)

    found = np.empty(len(values), np.int32)
    for first in range(0, len(values), _BLOCK):
        wanted = values.slice(first, _BLOCK).hash(seed).to_numpy()
        places = starts.take((wanted >> shift).view(np.int64))
        met = hashes.take(places)
        behind = np.flatnonzero(met < wanted)
        while len(behind):
            places[behind] += 1
            met[behind] = hashes.take(places[behind])
            behind = behind[met[behind] < wanted[behind]]
        found[first : first + _BLOCK] = np.where(met == wanted, order.take(places), -1)
    return found
