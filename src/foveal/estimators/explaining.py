"""From a model's reasons to explanations, in the user's ids, classes and units."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from foveal.errors import InputError, listed
from foveal.estimators.encoding import Arranged
from foveal.estimators.explaining_paths import joined
from foveal.estimators.fitted import Fitted
from foveal.estimators.links import as_pairs
from foveal.graph.arrays import Floats, Ints, owners_of
from foveal.graph.data import Data
from foveal.graph.graph_set import GraphSet
from foveal.methods.reasons import CENTRE, OTHER_NODES, Reasons, contrast
from foveal.reports.explanation import Contribution, Explanation

REMAINDER = "remainder"
_ROUNDING = 1e-5
_MOST_COLUMNS = 10
_BLOCK = 32


def explain(
    fitted: Fitted, data: Data, items: Sequence[str] | None, known: Sequence[str] = ()
) -> Iterator[Explanation]:
    """An explanation for each item and target; for every item where `items` is None."""
    data = as_pairs(data) if fitted.level == "link" else data
    arranged, _ = fitted.arrange(data, known)
    return explain_rows(fitted, data, arranged, _rows_of(data, items))


def explain_rows(
    fitted: Fitted, data: Data, arranged: Arranged, rows: Ints
) -> Iterator[Explanation]:
    """As `explain`, for the user's row numbers."""
    if not len(rows):
        return
    positions = arranged.positions(np.asarray(rows))
    # A float's last digits depend on its batch, so an item is always scored beside the same ones.
    blocks = (np.unique(positions // _BLOCK)[:, None] * _BLOCK + np.arange(_BLOCK)).ravel()
    blocks = blocks[blocks < len(arranged.order)]
    scores = fitted.model.predict(arranged.inputs, blocks, _BLOCK)
    labels, writer = fitted.labels, _Writer(fitted, data, arranged)
    for position, place in zip(positions.tolist(), np.searchsorted(blocks, positions), strict=True):
        own = scores[place : place + 1]
        expected = labels.expected(own)
        for target, decided in enumerate(labels.decide(expected)):
            yield writer.write(position, target, own[0].double().numpy(), expected, decided)


def _rows_of(data: Data, items: Sequence[str] | None) -> Ints:
    ids = data.ids[: data.origin.items or len(data)]
    if items is None:
        return np.arange(len(ids))
    wanted = pl.Series([str(item) for item in items], dtype=pl.String)
    found: dict[str, list[int]] = {}
    for row in ids.is_in(wanted.implode()).arg_true():
        found.setdefault(ids[row], []).append(row)
    if missing := [item for item in wanted if item not in found]:
        raise InputError(
            f"{data.origin.name} has no item {listed(missing)}; name items by their ids, "
            f"such as {listed(ids, 3)}"
        )
    return np.array([row for item in wanted for row in found[item]], np.int64)


class _Scale(NamedTuple):
    """The explained score is `shift + factor ×` that of the model's `output`."""

    output: int
    factor: float = 1.0
    shift: float = 0.0


class _Writer:
    def __init__(self, fitted: Fitted, data: Data, arranged: Arranged) -> None:
        self.fitted, self.data, self.inputs = fitted, data, arranged.inputs
        self.order, self.labels = arranged.order, fitted.labels
        self.explainer = fitted.model.eval().explainer(arranged.inputs)

    def write(
        self, position: int, target: int, scores: Floats, expected: Floats, decided: np.ndarray
    ) -> Explanation:
        row, targets = int(self.order[position]), self.labels.targets
        blank = Explanation(
            self.data.ids[row], None, targets.names[target], math.nan, math.nan, (), {}
        )
        if isinstance(self.data, GraphSet) and self.data.molecules is not None:
            smiles, error = (self.data.molecules[name][row] for name in ("smiles", "error"))
            blank = replace(blank, smiles=smiles, error=error or None)
            if error:
                return blank
        if targets.task == "regression":
            probability = None
            scale = _Scale(target, self.labels.spreads[target], self.labels.centres[target])
        else:
            number = int((np.array(targets.classes[target]) == decided[0]).argmax())
            probability = float(self.labels.probabilities(expected)[target][0, number])
            several = targets.task == "multilabel"
            scale = _Scale(target, 2.0 * number - 1) if several else _Scale(number)
        reasons = self.explainer(position, scale.output)
        score = float(scores @ contrast(self.labels.task, scale.output).double().numpy())
        blank = replace(blank, prediction=decided.tolist()[0], probability=probability)
        return self._filled(blank, position, target, reasons, score, scale)

    def _filled(
        self,
        blank: Explanation,
        position: int,
        target: int,
        reasons: Reasons,
        score: float,
        scale: _Scale,
    ) -> Explanation:
        other = dict(reasons.other)
        amounts = [reasons.base, *reasons.contributions.tolist(), *other.values()]
        total = math.fsum(amounts)
        reasons = replace(reasons, contributions=reasons.contributions.astype(np.float64))
        edges: tuple[tuple[str, str], ...] = ()
        if self.inputs.offsets is None:
            field, unlisted = self._field(position, target, reasons, scale.factor)
            if unlisted:
                other[OTHER_NODES] = other.get(OTHER_NODES, 0.0) + unlisted
        else:
            field, edges = self._graph(*self.inputs.offsets[position:][:2], reasons, scale.factor)
        if abs(score - total) > _ROUNDING * max(1.0, sum(map(abs, amounts))):
            other[REMAINDER] = other.get(REMAINDER, 0.0) + score - total
            total = score
        return replace(
            blank,
            score=scale.shift + scale.factor * total,
            base=scale.shift + scale.factor * reasons.base,
            field=field,
            other={name: scale.factor * float(part) for name, part in other.items()},
            approximate=not reasons.exact,
            columns=self._columns(reasons, scale.factor),
            edges=edges,
        )

    def _field(
        self, position: int, target: int, reasons: Reasons, factor: float
    ) -> tuple[tuple[Contribution, ...], float]:
        graph, ends = self.inputs.graph, self.inputs.ends
        centres = np.array([position]) if ends is None else ends[position]
        members, unlisted = joined(reasons, graph.neighbours[0], centres)
        nodes = [member.node for member in members]
        ids = dict(zip(nodes, graph.ids.gather(nodes).to_list(), strict=True))
        field = (
            Contribution(ids[node], hop, None, factor * amount + 0.0)
            if via == CENTRE
            else Contribution(ids[node], hop, ids[via], factor * amount + 0.0, label, not amount)
            for (hop, node, via, amount), label in zip(
                members, self._known(nodes, target), strict=True
            )
        )
        return tuple(field), unlisted

    def _graph(
        self, start: int, stop: int, reasons: Reasons, factor: float
    ) -> tuple[tuple[Contribution, ...], tuple[tuple[str, str], ...]]:
        ids, links = (
            self.inputs.graph.ids[int(start) : int(stop)].to_list(),
            self.inputs.graph.links,
        )
        amounts = np.zeros(len(ids))
        amounts[reasons.nodes - start] = factor * reasons.contributions
        indptr = links.indptr[start : stop + 1]
        ends = zip(owners_of(indptr), links.indices[indptr[0] : indptr[-1]] - start, strict=True)
        field = zip(ids, amounts.tolist(), strict=True)
        return (
            tuple(Contribution(name, None, None, amount) for name, amount in field),
            tuple((ids[source], ids[target]) for source, target in ends),
        )

    def _known(self, nodes: list[int], target: int) -> list[str | None]:
        """The labels that the model may know, as the user wrote them."""
        labels, known = self.labels, self.inputs.known
        if known is None:
            return [None] * len(nodes)
        values = known.numpy().reshape(len(known), -1)[nodes, target].tolist()
        if labels.targets.task == "regression":
            spread, centre = labels.spreads[target], labels.centres[target]
            return [None if math.isnan(one) else f"{one * spread + centre:.4g}" for one in values]
        classes = labels.targets.classes[target]
        return [str(classes[int(one)]) if one >= 0 else None for one in values]

    def _columns(self, reasons: Reasons, factor: float) -> dict[str, float]:
        if reasons.columns is None:
            return {}
        used = np.flatnonzero(reasons.columns)
        best = used[np.argsort(-abs(reasons.columns[used]), kind="stable")[:_MOST_COLUMNS]]
        return {self._names[column]: factor * float(reasons.columns[column]) for column in best}

    @cached_property
    def _names(self) -> Sequence[str]:
        return self.fitted.encoder.column_names()
