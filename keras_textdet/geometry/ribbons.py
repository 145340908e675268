"""Outlines that run the way their text reads.

A ribbon has 2n points: n along the top of the text in the direction of reading, then n back along
its bottom. A quad that starts at the top left of its first letter is a ribbon of four.
"""

from collections.abc import Sequence

import numpy as np
import shapely

from keras_textdet.arrays import Array, Polygon, Quads
from keras_textdet.geometry.polygons import side_lengths, side_vectors

LONG_WORD = 2.5  # in thicknesses; no single letter is so long
FEWEST_SIDEWAYS_WORDS = 5
LEAST_BEND = 0.5  # in thicknesses, across the chord; ascenders and descenders account for less
SHARPEST_TURN = np.radians(50)


def as_read(quads: Quads, angles: Array | None, upright_aspect: float) -> Quads:
    """Quads as ribbons. Without angles, one that is so much taller than wide reads downwards.

    On a page that lies on its side, so does any that is not as much wider than tall.
    """
    if angles is None:
        widths, heights = side_lengths(quads).T
        aspect = 1 / upright_aspect if _is_sideways(widths, heights) else upright_aspect
        turns = heights >= aspect * widths
    else:
        x, y = side_vectors(quads)[:, 0].T
        turns = np.rint((angles - np.degrees(np.arctan2(y, x))) / 90)
    if not turns.any():
        return quads
    return quads[np.arange(len(quads))[:, None], (np.arange(4) + turns.astype(int)[:, None]) % 4]


def _is_sideways(widths: Array, heights: Array) -> bool:
    """Long upright boxes must outnumber all the level ones, which a table's columns do not."""
    tall = np.count_nonzero(heights > LONG_WORD * widths)
    return bool(tall >= FEWEST_SIDEWAYS_WORDS and tall >= np.count_nonzero(widths > heights))


def rungs(ribbon: Polygon) -> Array:
    """(n, 2, 2): each point of the top, with the one below it."""
    count = len(ribbon) // 2
    return np.stack([ribbon[:count], ribbon[: -count - 1 : -1]], 1)


def from_rungs(pairs: Array) -> Polygon:
    return np.concatenate([pairs[:, 0], pairs[::-1, 1]]).astype(np.float32)


def from_other_end(ribbon: Polygon) -> Polygon:
    """The same outline, read the other way: its top becomes its bottom."""
    return np.roll(ribbon, len(ribbon) // 2, 0)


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
    """One ribbon along a line's words, or None if they run straight or follow no smooth curve."""
    centres = np.array([word.sum(0) / len(word) for word in words])
    if all(len(word) == 4 for word in words):
        thickest = side_lengths(np.array(words)).min(1).max()
        if _bend(centres) <= LEAST_BEND * thickest:
            return None
    paths = _unit(np.gradient(centres, axis=0))
    parts = [_rungs_along(word, path) for word, path in zip(words, paths, strict=True)]
    pairs = np.concatenate(parts)

    # Where two words overlap they share a rung, lest the outline double back.
    starts = np.cumsum([len(part) for part in parts[:-1]])
    steps = np.diff(pairs.mean(1), axis=0)
    shared = starts[(steps[starts - 1] * steps[starts - 2]).sum(1) <= 0]
    pairs[shared - 1] = (pairs[shared - 1] + pairs[shared]) / 2
    pairs = np.delete(pairs, shared, 0)

    curve, directions = from_rungs(pairs), _unit(np.diff(pairs.mean(1), axis=0))
    is_smooth = (directions[1:] * directions[:-1]).sum(1).min(initial=1) > np.cos(SHARPEST_TURN)
    return curve if is_smooth and shapely.is_valid(shapely.polygons(curve)) else None


def _bend(points: Array) -> float:
    """How far points stray across the chord from the first to the last."""
    return float(np.ptp(points @ (_unit(points[-1] - points[0])[::-1] * (-1, 1))))


def _rungs_along(word: Polygon, path: Array) -> Array:
    """A short word's own direction is unsure, so it takes that of its line."""
    starts = range(4) if len(word) == 4 else (0, len(word) // 2)
    choices = [rungs(np.roll(word, -start, 0)) for start in starts]
    return max(choices, key=lambda pairs: _unit((pairs[-1] - pairs[0]).sum(0)) @ path)


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-6)
