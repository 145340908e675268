"""Outlines that run the way their text reads.

A ribbon has 2n points: n along the top of the text in the direction of reading, then n back along
its bottom. A quad that starts at the top left of its first letter is a ribbon of four.
"""

from collections.abc import Sequence

import numpy as np

from keras_textdet.arrays import Array, Polygon, Quads
from keras_textdet.geometry.polygons import side_lengths, side_vectors

LEAST_BEND = 0.6  # in thicknesses, across the chord; ascenders and descenders account for less


def as_read(quads: Quads, angles: Array | None, upright_aspect: float) -> Quads:
    """Quads as ribbons. Without angles, one that is so much taller than wide reads downwards."""
    if angles is None:
        widths, heights = side_lengths(quads).T
        turns = heights >= upright_aspect * widths
    else:
        x, y = side_vectors(quads)[:, 0].T
        turns = np.rint((angles - np.degrees(np.arctan2(y, x))) / 90)
    if not turns.any():
        return quads
    return quads[np.arange(len(quads))[:, None], (np.arange(4) + turns.astype(int)[:, None]) % 4]


def rungs(ribbon: Polygon) -> Array:
    """(n, 2, 2): each point of the top, with the one below it."""
    count = len(ribbon) // 2
    return np.stack([ribbon[:count], ribbon[: -count - 1 : -1]], 1)


def from_rungs(pairs: Array) -> Polygon:
    return np.concatenate([pairs[:, 0], pairs[::-1, 1]]).astype(np.float32)


def thickness(ribbon: Polygon) -> float:
    return float(np.linalg.norm(np.diff(rungs(ribbon), axis=1), axis=-1).mean())


def widened(ribbon: Polygon, margin: float) -> Polygon:
    """With a margin, in pixels, on every side."""
    pairs = rungs(ribbon)
    down = _unit(pairs[:, 1] - pairs[:, 0])
    pairs = pairs + margin * np.stack([-down, down], 1)
    middle = pairs.mean(1)
    pairs[[0, -1]] += margin * _unit(middle[[0, -1]] - middle[[1, -2]])[:, None]
    return from_rungs(pairs)


def curve_through(words: Sequence[Polygon]) -> Polygon | None:
    """One ribbon along a line's words, given from either end, or None if the line is straight."""
    parts = [rungs(word) for word in words]
    (first_start, first_end), second = parts[0][[0, -1]].mean(1), parts[1].mean((0, 1))
    if (first_end - first_start) @ (second - (first_start + first_end) / 2) < 0:
        parts.reverse()
    pairs = np.concatenate(parts)
    middle = pairs.mean(1)
    across = _unit(middle[-1] - middle[0])[::-1] * (-1, 1)
    if np.ptp(middle @ across) <= LEAST_BEND * max(map(thickness, words)):
        return None

    # Where two words overlap they share a rung, lest the outline double back.
    starts = np.cumsum([len(part) for part in parts[:-1]])
    steps = np.diff(middle, axis=0)
    shared = starts[(steps[starts - 1] * steps[starts - 2]).sum(1) <= 0]
    pairs[shared - 1] = (pairs[shared - 1] + pairs[shared]) / 2
    return from_rungs(np.delete(pairs, shared, 0))


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-6)
