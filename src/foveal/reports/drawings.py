"""The shapes in a picture of a field, a whole graph or a molecule."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from foveal.graph.arrays import Floats
from foveal.reports import selection, text
from foveal.reports.explanation import Contribution, Explanation
from foveal.reports.layout import arrange, place_captions
from foveal.reports.molecules import Skeleton, skeleton
from foveal.reports.rendering import COLOURS

_CAPTION_EMS, _CAPTION_SIZE, _LINE = 8, 11, 12
_NUMBERED_ATOMS = 6


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    fill: str
    node: Contribution


class Caption(NamedTuple):
    x: float
    y: float
    lines: list[str]
    faint: bool


@dataclass(frozen=True)
class Drawing:
    kind: str
    """`field`, `graph` or `molecule`."""
    dots: list[Dot]
    captions: list[Caption]
    named: list[tuple[str, Contribution]]
    """The nodes that get a line of their own in the sum, strongest first."""
    edges: Markup = field(default_factory=Markup)
    faint_edges: Markup = field(default_factory=Markup)
    pair: Markup = field(default_factory=Markup)
    """The link that is asked about."""
    skeleton: Skeleton | None = None


def draw(explanation: Explanation) -> Drawing | None:
    """None where no part of the score is put on nodes, and there is no whole graph to show."""
    nodes, edges = explanation.field, explanation.edges
    is_shaded = any(one.contribution for one in nodes)
    if explanation.smiles and (molecule := skeleton(explanation.smiles)):
        return _molecule(molecule, nodes if is_shaded else ())
    if any(one.hop is not None for one in nodes):
        return _field(selection.of_field(nodes)) if is_shaded else None
    return _graph(selection.of_graph(nodes, edges), edges) if nodes else None


def shade(colour: str, strength: float) -> str:
    """From white, at 0, to the colour, at 1."""
    parts = (int(colour[start : start + 2], 16) for start in (1, 3, 5))
    return "#" + "".join(f"{round(255 + (part - 255) * strength):02x}" for part in parts)


def _field(nodes: list[Contribution]) -> Drawing:
    places = {one.id: place for place, one in enumerate(nodes)}
    edges = [(places[one.via], n) for n, one in enumerate(nodes) if one.via in places]
    centres = [place for place, one in enumerate(nodes) if one.hop == 0]
    pair = [(centres[0], centres[1])] if len(centres) == 2 else []
    # Longer edges at a centre make room for the crowd around it.
    lengths = np.array([1.3 if start in centres else 1 for start, _ in edges] + [1.8] * len(pair))
    points = arrange(len(nodes), edges + pair, lengths)
    dots = _dots(nodes, points, 5, 14)
    read = selection.strongest(nodes)
    order = [*centres, *(places[one.id] for one in read), *range(len(nodes))]
    faint = [edge for edge in edges if any(nodes[end].relay for end in edge)]
    return Drawing(
        "field",
        dots,
        _captions(dots, edges + pair, order),
        [(one.id, one) for one in read],
        _path(points, [edge for edge in edges if edge not in faint]),
        _path(points, faint),
        _path(points, pair),
    )


def _graph(nodes: list[Contribution], links: Iterable[tuple[str, str]]) -> Drawing:
    places = {one.id: place for place, one in enumerate(nodes)}
    inside = ((places[a], places[b]) for a, b in links if a in places and b in places and a != b)
    edges = sorted({(min(edge), max(edge)) for edge in inside})
    points, is_small = arrange(len(nodes), edges), len(nodes) <= 16
    lengths = [math.dist(*points[[first, second]].tolist()) for first, second in edges[:200]]
    largest = min(13.0, max(4.5, 0.45 * float(np.median(lengths or [40]))))
    dots = _dots(nodes, points, 0.35 * largest, largest)
    named = [one for one in selection.strongest(nodes)[: selection.MOST_NAMED] if one.contribution]
    order = [places[one.id] for one in named] + list(range(len(nodes) * is_small))
    path, is_dense = _path(points, edges), len(edges) > 3 * len(nodes)
    return Drawing(
        "graph",
        dots,
        _captions(dots, [] if is_dense else edges, order),
        [(one.id, one) for one in named],
        *((Markup(), path) if is_dense else (path, Markup())),
    )


def _molecule(molecule: Skeleton, nodes: Sequence[Contribution]) -> Drawing:
    points, places = molecule.points, {str(n): n for n in range(len(molecule.points))}
    atoms = selection.strongest(one for one in nodes if one.id in places)
    bonds = [float(np.linalg.norm(points[a] - points[b])) for a, b in molecule.bonds]
    radius = 0.46 * min(40.0, float(np.median(bonds)) if bonds else 40.0)
    dots = [
        Dot(x, y, radius, _fill(atom, 0.55 * strength), atom)
        for atom, strength in zip(atoms, _strengths(atoms), strict=True)
        for x, y in [points[places[atom.id]].tolist()]
    ]
    named = atoms[:_NUMBERED_ATOMS]
    sizes = {places[one.id]: [np.array([6.5 * len(one.id), 9])] for one in named}
    # A number keeps clear of the letters too, as a hydrogen's lies beside its atom.
    letters = [(x + 0.35 * em, y - 0.35 * em) for x, y, em, _ in molecule.letters]
    taken = np.array([*points, *letters])
    spots = place_captions(taken, np.full(len(taken), 0.7 * radius), molecule.bonds, sizes)
    captions = [Caption(float(x), y + 4.0, [str(n)], False) for n, ((x, y), _) in spots.items()]
    names = [(f"{molecule.symbols[places[one.id]]}, atom {one.id}", one) for one in named]
    return Drawing("molecule", dots, captions, names, skeleton=molecule)


def _strengths(nodes: Sequence[Contribution]) -> list[float]:
    sizes = np.nan_to_num(np.abs([one.contribution for one in nodes]), posinf=0)
    return (sizes / (sizes.max(initial=0) or 1)).tolist()


def _fill(node: Contribution, strength: float) -> str:
    return shade(COLOURS["orange" if node.contribution < 0 else "blue"], strength)


def _dots(nodes: list[Contribution], points: Floats, least: float, most: float) -> list[Dot]:
    dots = []
    for node, (x, y), strength in zip(nodes, points.tolist(), _strengths(nodes), strict=True):
        radius = least + (most - least) * strength**0.5
        fill = _fill(node, 0.25 + 0.75 * strength**0.5) if strength else "#fff"
        dots.append(Dot(x, y, radius, fill, node))
    return dots


def _captions(dots: list[Dot], edges: list[tuple[int, int]], order: list[int]) -> list[Caption]:
    lines = {
        place: [text.fitted(part, _CAPTION_EMS) for part in (one.id, text.label(one.label)) if part]
        or [""]
        for place in dict.fromkeys(order)
        for one in [dots[place].node]
    }
    # In a crowd a caption loses its label, which the sum still shows.
    forms = {place: [own, own[:1]][: len(own)] for place, own in lines.items()}
    sizes = {
        place: [np.array([_CAPTION_SIZE * max(map(text.width, f)), _LINE * len(f)]) for f in own]
        for place, own in forms.items()
    }
    points = np.array([dot[:2] for dot in dots]).reshape(-1, 2)
    radii = np.array([dot.radius + 4 * (dot.node.hop == 0) for dot in dots])
    return [
        Caption(float(x), float(y - sizes[n][form][1] / 2 + 10), forms[n][form], dots[n].node.relay)
        for n, ((x, y), form) in place_captions(points, radii, edges, sizes).items()
    ]


def _path(points: Floats, edges: Iterable[tuple[int, int]]) -> Markup:
    spots = [f"{x:.0f} {y:.0f}" for x, y in points.tolist()]
    return Markup("".join(f"M{spots[first]} {spots[second]}" for first, second in edges))
