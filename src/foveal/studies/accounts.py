"""The demo's synthetic data: accounts, with fraud rings planted among them."""

import numpy as np
import polars as pl

_RING_SIZE = 12


def make_accounts(count: int = 2400, seed: int = 0) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A node table and an edge table. A fifth of the accounts are fraudulent; some lack a label."""
    rng = np.random.default_rng(seed)
    rings = rng.permutation(count)[: count // 5 // _RING_SIZE * _RING_SIZE].reshape(-1, _RING_SIZE)
    fraud = np.isin(np.arange(count), rings)
    ids = pl.Series([f"A-{number + 1000}" for number in range(count)])
    nodes = pl.DataFrame(
        {
            "id": ids,
            "age_days": rng.lognormal(6 - 0.6 * fraud, 0.9).astype(int),
            "balance": rng.lognormal(7 - 0.4 * fraud, 1.2).round(2),
            "plan": rng.choice(["free", "plus", "business"], count),
            "verified": rng.random(count) < 0.7 - 0.2 * fraud,
            "fraud": pl.Series(np.where(fraud, "yes", "no")).scatter(
                np.flatnonzero(rng.random(count) < 0.15), None
            ),
        }
    )
    inside = [rng.choice(ring, (_RING_SIZE * 3 // 2, 2)) for ring in rings]
    honest = rng.choice(np.flatnonzero(~fraud), (int((~fraud).sum()) * 3 // 2, 2))
    by_chance = rng.integers(count, size=(count, 2))
    pairs = np.unique(np.sort(np.concatenate([*inside, honest, by_chance]), axis=1), axis=0)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    return nodes, pl.DataFrame({"source": ids[pairs[:, 0]], "target": ids[pairs[:, 1]]})
