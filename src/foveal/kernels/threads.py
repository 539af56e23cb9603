"""Running a kernel, which holds no lock, on as many threads as torch may use.

For long calls whose rows differ in cost, so a free thread takes the next slice. The short, even
jobs of a training step go through `torch_threads`.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch

_LEAST_ROWS = 128


def in_threads(work: Callable[[slice], object], rows: int) -> None:
    """`work` on slices that together cover the rows. They must not write to the same place."""
    threads = min(torch.get_num_threads(), rows // _LEAST_ROWS)
    if threads < 2:
        work(slice(0, rows))
        return
    size = max(_LEAST_ROWS, rows // (4 * threads) + 1)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, (slice(start, start + size) for start in range(0, rows, size))))
