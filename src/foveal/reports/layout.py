"""Where the nodes of a small graph go, and their captions. Nothing here is random."""

from collections.abc import Sequence

import numpy as np

from foveal.graph.arrays import Floats

WIDTH, HEIGHT = 360, 280
_MARGINS = np.array([38, 30])
_LONGEST_EDGE = 110
_ROUNDS = 40
_TOLERATED = 80
"""The area that a caption may cover: about that of one edge passing under it."""
_GOLDEN_ANGLE = 2.39996
_SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])


def arrange(count: int, edges: Sequence[tuple[int, int]], lengths: Floats | None = None) -> Floats:
    """Points whose distances are close to the graph's, by stress majorisation: (count, 2)."""
    middle = np.array([WIDTH, HEIGHT]) / 2
    if count < 2:
        return np.tile(middle, (count, 1))
    wanted = _distances(count, edges, lengths)
    weights = 1 / np.where(wanted > 0, wanted, np.inf) ** 2
    solve = np.linalg.inv(np.diag(weights.sum(1)) - weights + 1 / count)
    points, pulls = _first_guess(wanted), weights * wanted
    for _ in range(_ROUNDS):
        gaps = points[:, None] - points
        points = solve @ (pulls * gaps / (np.abs(gaps) + 1e-9)).sum(1)
    # Turned so that the long side lies across the picture.
    points = points * np.exp(-0.5j * np.angle((points**2).sum()))
    flat = np.column_stack([points.real, points.imag])
    low, high = flat.min(0), flat.max(0)
    scales = np.minimum(2 * (middle - _MARGINS) / np.maximum(high - low, 1e-9), _LONGEST_EDGE)
    return middle + (flat - (low + high) / 2) * np.minimum(scales, 1.5 * scales.min())


def place_captions(
    points: Floats, radii: Floats, edges: Sequence[tuple[int, int]], sizes: dict[int, list[Floats]]
) -> dict[int, tuple[Floats, int]]:
    """The middle of each caption, on the side of its node where it covers least.

    `sizes` gives the width and height of each form that a caption can take. A later form is taken
    where the earlier ones find no room, and its number is given too. Earlier captions choose first.
    """
    ends = points[np.array(edges, int).reshape(-1, 2)]
    along = np.linspace(0.15, 0.85, 6)[:, None, None]
    dots = (ends[:, 0] * along + ends[:, 1] * (1 - along)).reshape(-1, 2)
    middles = np.concatenate([points, dots])
    halves = np.concatenate([np.column_stack([radii, radii]), np.full_like(dots, 2.5)])
    places, reach = {}, _SIDES / np.linalg.norm(_SIDES, axis=1, keepdims=True)
    for node, forms in sizes.items():
        for form, size in enumerate(forms):
            half = size / 2
            options = points[node] + reach * (radii[node] + 3) + _SIDES * half
            options = options.clip(half + 1, np.array([WIDTH, HEIGHT]) - half - 1)[:, None]
            low = np.maximum(options - half, middles - halves)
            covered = (np.minimum(options + half, middles + halves) - low).clip(0).prod(2).sum(1)
            places[node] = options[covered.argmin(), 0], form
            if covered.min() <= _TOLERATED:
                break
        middles, halves = np.vstack([middles, places[node][0]]), np.vstack([halves, half + 1])
    return places


def _distances(count: int, edges: Sequence[tuple[int, int]], lengths: Floats | None) -> Floats:
    distances = np.full((count, count), np.inf)
    first, second = np.array(edges, int).reshape(-1, 2).T
    distances[first, second] = distances[second, first] = 1 if lengths is None else lengths
    np.fill_diagonal(distances, 0)
    for node in range(count):
        distances = np.minimum(distances, distances[:, node, None] + distances[node])
    joined = np.isfinite(distances)
    return np.where(joined, distances, 0.7 * distances[joined].max() + 1)


def _first_guess(distances: Floats) -> np.ndarray:
    """Classical scaling, as complex numbers. A nudge parts twins, which would share a point."""
    squares = distances**2
    centred = squares.mean(0) + squares.mean(1)[:, None] - squares - squares.mean()
    values, vectors = np.linalg.eigh(centred / 2)
    y, x = (vectors[:, -2:] * np.sqrt(values[-2:].clip(0))).T
    return x + 1j * y + 0.1 * np.exp(1j * _GOLDEN_ANGLE * np.arange(len(x)))
