"""What a reader knows about data besides its nodes and edges."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from foveal.graph.arrays import Ints


class Split(NamedTuple):
    """Row numbers of the training, validation and test items."""

    train: Ints
    val: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class Origin:
    name: str = "the data"
    """The file or set, as messages call it."""
    targets: tuple[str, ...] = ()
    """The columns to predict where `fit` names none."""
    ignore: tuple[str, ...] = ()
    """Columns that must not become features."""
    use: tuple[str, ...] = ()
    """Columns that become features even where they would be left out."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keywords of `read`, as JSON values, that a model remembers for reading later files."""
    folds: Mapping[str, Split] = field(default_factory=dict)
    """Splits that came with the data, by name."""
    notes: tuple[str, ...] = ()
    """What was merged, dropped or assumed in reading, a sentence each."""
    counts: Mapping[str, int] = field(default_factory=dict)
    """`duplicate_edges`, `both_directions`, `self_loops`, `dropped_edges` and `added_nodes`."""
    items: int | None = None
    """Where only the first nodes get predictions, their number; the rest are context."""
    is_piece: bool = False
    """Whether it is a piece of a file other than the first."""
    decimal_comma: bool | None = None
    """Whether the files write one and a half as `1,5`; None where they do not show it."""
