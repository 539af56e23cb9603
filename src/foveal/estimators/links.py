"""What link prediction adds to a fit: pairs from edges, sampled non-links, and hidden pairs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from foveal.estimators.encoding import item_order
from foveal.estimators.splitting import Division
from foveal.features.spelling import as_text
from foveal.features.targets import labelled
from foveal.graph.arrays import Bools
from foveal.graph.data import Data
from foveal.graph.graph import Graph, take_rows
from foveal.graph.links import sample_non_links
from foveal.graph.origin import Split
from foveal.graph.pair_set import PairSet

LINK = "link"
"""The target's name where non-links are sampled: 1 for a listed pair, 0 for a sampled one."""


def as_pairs(data: Data) -> Data:
    """For a graph, its edges as pairs, named `source target`. Other data is left as it is."""
    if not isinstance(data, Graph):
        return data
    rows = np.flatnonzero(data.links.rows != data.links.indices)
    ends = np.column_stack([data.links.rows, data.links.indices])[rows]
    if not data.directed:
        places = np.argsort(item_order(data))[ends]
        ends = np.where(places[:, :1] < places[:, 1:], ends, ends[:, ::-1])
    origin = replace(
        data.origin,
        targets=(),
        ignore=data.origin.ignore + data.origin.targets,
        folds={},
        items=None,
    )
    ids = data.ids[ends[:, 0]] + " " + data.ids[ends[:, 1]]
    return PairSet(ids, data, ends, take_rows(data.edge_table, rows), origin)


def listed_links(pairs: PairSet, columns: Sequence[str]) -> Bools | None:
    """Which pairs are labelled links, if the table has no other class; else None."""
    if not columns:
        return np.ones(len(pairs), bool)
    has_label = labelled(pairs.table, columns)
    one_class = as_text(pairs.table[columns[0]].filter(has_label)).n_unique() == 1
    return has_label if len(columns) == 1 and one_class else None


def with_non_links(pairs: PairSet, links: Bools, seed: int) -> PairSet:
    """The pairs, then a sampled twin of each, which shares its columns and so its part."""
    order = item_order(pairs)
    rng = np.random.default_rng([seed, 1])
    twins = sample_non_links(pairs.graph, pairs.ends, item_order(pairs.graph), rng)[
        np.argsort(order)
    ]
    answers = pl.Series(LINK, np.repeat([1, 0], len(pairs)))
    answers = answers.scatter(np.flatnonzero(~np.tile(links, 2)), None)
    columns = [
        pl.concat([column, column]) for column in pairs.table if column.name.casefold() != LINK
    ]
    note = "Only links are listed, so as many non-links were sampled."
    return replace(
        pairs,
        ids=pl.concat([pairs.ids, pairs.ids + " (sampled)"]),
        ends=np.concatenate([pairs.ends, twins]),
        table=pl.DataFrame([*columns, answers]),
        origin=replace(pairs.origin, notes=(*pairs.origin.notes, note)),
    )


def with_twins(division: Division, pairs: int) -> Division:
    split = Split(*(np.concatenate([rows, rows + pairs]) for rows in division.split))
    times = None if division.times is None else np.tile(division.times, 2)
    return replace(division, split=split, times=times)
