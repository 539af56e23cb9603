"""Torch's seed and threads, set for a block and then put back."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral

import torch

from foveal.errors import InputError


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Layers and dropout draw from torch's global generator; the caller's state is put back."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(seed))
        yield


@contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    if threads is not None and not (isinstance(threads, Integral) and 1 <= threads <= 1024):
        raise InputError(f"threads must be a whole number from 1 to 1024, not {threads!r}")
    torch.set_num_threads(threads or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)
