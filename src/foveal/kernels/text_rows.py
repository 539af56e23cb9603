"""Cutting a text table into pieces. The tests' oracle is reading it whole."""

import numpy as np

from foveal.kernels.compiling import kernel


@kernel
def whole_rows(text: np.ndarray, separator: int) -> tuple[int, int]:
    """Where the last line end outside quotes leaves off, and how many such line ends there are.

    As in Python's `csv`, a quote opens a field only at its start, after any spaces.
    """
    end = rows = 0
    may_open, inside = True, False
    for place, letter in enumerate(text):
        if letter == 34:
            # The first of two quotes in a field closes it, and the second opens it again.
            inside, may_open = may_open and not inside, inside or may_open
        elif inside:
            continue
        elif letter == 10:
            end, rows, may_open = place + 1, rows + 1, True
        elif letter != 32:
            may_open = letter == separator
    return end, rows
