"""What looks wrong with data that can be fitted all the same."""

from collections import Counter

import numpy as np
import polars as pl

from foveal.errors import listed
from foveal.features import sampling
from foveal.features.classes import UNKNOWN_CLASS
from foveal.features.conflicts import find_conflicts
from foveal.features.duplicates import find_copies, signatures_of
from foveal.features.encoder import FeatureEncoder
from foveal.features.leaks import find_leaks
from foveal.features.spelling import GAPS, TRUTHS, as_text, category_keys
from foveal.features.targets import Targets
from foveal.features.values import column_of
from foveal.graph.arrays import Floats, Ints, positions_of
from foveal.graph.data import Data, is_molecular, readable
from foveal.graph.graph import Graph
from foveal.graph.hashing import Hashes
from foveal.graph.origin import Split

# With fewer, a tenth of the class is not one whole item.
_SMALLEST_CLASS = 10
_NOUNS = {"node": "nodes", "graph": "graphs", "link": "pairs"}


def find_warnings(
    data: Data, targets: Targets, encoder: FeatureEncoder, split: Split | None
) -> list[str]:
    """A sentence or two for each thing that would make the scores mislead."""
    encoded = targets.encode(data.table, data.origin)
    labels = label_columns(encoded)
    on_classes = [
        *_odd_class_names(data, targets),
        *_unseen_classes(data, targets, encoded),
        *_small_classes(targets, labels, split),
    ]
    is_known = ~np.isnan(labels).all(axis=1) & readable(data)
    if isinstance(data, Graph) and len(data) > sampling.MOST_ROWS:
        rows = sampling.sampled_nodes(data, np.flatnonzero(is_known), np.arange(len(data)))
        split = split and _among(split, positions_of(rows, len(data)))
        data, labels, is_known = sampling.nodes_alone(data, rows), labels[rows], is_known[rows]
    known = np.flatnonzero(is_known)
    judged = known if split is None else np.intersect1d(known, np.union1d(split.train, split.val))
    signatures = signatures_of(data, encoder)
    return [
        *find_leaks(data, targets, encoder, labels, judged),
        *on_classes,
        *(find_conflicts(data, signatures, labels, known) if is_molecular(data) else []),
        *_copies(data, encoder, signatures, known, split),
    ]


def _among(split: Split, positions: Ints) -> Split:
    parts = (positions[rows] for rows in split)
    return Split(*(np.sort(part[part >= 0]) for part in parts))


def label_columns(encoded: Ints | Floats) -> Floats:
    """Labels of any task as a float column for each target, with NaN in the gaps."""
    labels = encoded.astype(np.float64)
    return labels if labels.ndim == 2 else np.where(labels < 0, np.nan, labels)[:, None]


def _odd_class_names(data: Data, targets: Targets) -> list[str]:
    if targets.task not in ("binary", "multiclass"):
        return []
    names = [str(name) for name in targets.classes[0]]
    keys = category_keys(pl.Series(names), ()).str.replace(r"(\w)[.,;!]$", "${1}").to_list()
    counts, found = Counter(keys), []
    if gaps := [name for name, key in zip(names, keys, strict=True) if key in GAPS]:
        found.append(
            f"{listed(gaps)} counts as a class of {targets.names[0]!r}. If it means unlabelled, "
            "leave those values empty."
        )
    if alike := [name for key, name in sorted(zip(keys, names, strict=True)) if counts[key] > 1]:
        found.append(
            f"{listed(alike)} count as different classes of {targets.names[0]!r}. If they are "
            "the same, spell them alike."
        )
    column = column_of(data.table, targets.columns[0], data.origin)
    lower = {name.lower() for name in names} - TRUTHS.keys()
    spellings = set(as_text(column.unique()).drop_nulls()) - set(names)
    if merged := sorted(name for name in spellings if name.lower() in lower):
        found.append(
            f"{listed(merged)} in {column.name!r} is read without regard to letter case. If it "
            "is a class of its own, rename it."
        )
    return found


def _unseen_classes(data: Data, targets: Targets, encoded: Ints | Floats) -> list[str]:
    if encoded.ndim == 2 or not (unseen := encoded == UNKNOWN_CLASS).any():
        return []
    column = column_of(data.table, targets.columns[0], data.origin)
    names = column.filter(pl.Series(unseen)).unique().sort()
    return [
        f"No training row has the class {listed(names)}, so it is never predicted. "
        "Label more rows of it, or merge it with another class."
    ]


def _small_classes(targets: Targets, labels: Floats, split: Split | None) -> list[str]:
    small = []
    for name, classes, column in zip(targets.names, targets.classes, labels.T, strict=False):
        totals = _class_sizes(column, len(classes))
        too_few = totals < _SMALLEST_CLASS
        if split is not None:
            parts = [_class_sizes(column[rows], len(classes)) for rows in split]
            too_few = np.any([part == 0 for part in parts if part.any()] or [too_few], axis=0)
        for number in np.flatnonzero(too_few):
            label = name if targets.task == "multilabel" else classes[number]
            small.append((int(totals[number]), str(label)))
    if not small:
        return []
    shown = [f"{listed([label])} ({size:,})" for size, label in sorted(small)[:5]]
    more = f" and {len(small) - 5} more" if len(small) > 5 else ""
    what = "labels" if targets.task == "multilabel" else "classes"
    fault = (
        "have too few rows to split into training, validation and test"
        if split is None
        else "are missing from a part of the split"
    )
    return [
        f"Some {what} {fault}: {', '.join(shown)}{more}. Scores say little about them; "
        f"label more rows, or merge {what}."
    ]


def _class_sizes(labels: Floats, classes: int) -> Ints:
    return np.bincount(labels[~np.isnan(labels)].astype(np.int64), minlength=classes)


def _copies(
    data: Data, encoder: FeatureEncoder, signatures: Hashes, known: Ints, split: Split | None
) -> list[str]:
    if split is None and is_molecular(data):
        return []  # Their default split keeps copies together.
    originals, suspects = (known, known) if split is None else (split.train, split.test)
    if not len(originals) or not len(suspects):
        return []
    twins = find_copies(data, encoder, signatures, originals, suspects)
    copies = np.flatnonzero(twins >= 0)
    if not len(copies):
        return []
    ids = [listed([data.ids[int(rows[copies[0]])]]) for rows in (suspects, twins)]
    share = f"{len(copies):,} of {len(suspects):,}"
    noun = "molecules" if is_molecular(data) else _NOUNS[data.level]
    example = f"{ids[0]} is the same as {ids[1]}"
    part, original = ("labelled", "another") if split is None else ("test", "a training one")
    fault = f"{share} {part} {noun} duplicate {original} ({example}). Test scores may flatter"
    rule = "scaffold" if is_molecular(data) else "group:COL"
    return [f"{fault}; remove the copies, or keep them together with --split {rule}."]
