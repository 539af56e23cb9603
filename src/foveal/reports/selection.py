"""Which nodes of a large field or graph a small picture shows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from foveal.reports.explanation import Contribution

MOST_NAMED = 9
_MOST_IN_FIELD, _MOST_IN_GRAPH = 16, 70


def strongest(field: Iterable[Contribution]) -> list[Contribution]:
    """The nodes that were read, by the size of their contributions."""
    return sorted((one for one in field if not one.relay), key=lambda one: -abs(one.contribution))


def of_field(field: Sequence[Contribution]) -> list[Contribution]:
    """The centres, then the strongest nodes, each with its path."""
    by_id = {one.id: one for one in field}
    shown = {one.id: one for one in [one for one in field if one.hop == 0][:2]}
    for node in strongest(field)[:MOST_NAMED]:
        path: dict[str, Contribution] = {}
        step: Contribution | None = node
        while step and step.id not in shown and step.id not in path:
            path[step.id] = step
            step = None if step.via is None else by_id.get(step.via)
        if len(shown) + len(path) > _MOST_IN_FIELD:
            break
        shown |= path
    return list(shown.values())


def of_graph(field: Sequence[Contribution], edges: Iterable[tuple[str, str]]) -> list[Contribution]:
    """All of a small graph; of a large one, the strongest nodes and what lies around them."""
    if len(field) <= _MOST_IN_GRAPH:
        return list(field)
    by_id, around = {one.id: one for one in field}, defaultdict(list)
    for first, second in edges:
        around[first].append(second)
        around[second].append(first)
    queue = [one.id for one in strongest(field)[:MOST_NAMED]]
    for node in queue:
        for other in around[node]:
            if len(queue) < _MOST_IN_GRAPH and other in by_id and other not in queue:
                queue.append(other)
    return [by_id[node] for node in queue]
