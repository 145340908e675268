"""Finding the top and the bottom of a label that does not say which way its text reads."""

import cv2
import numpy as np

from keras_textdet.arrays import Array, Polygon
from keras_textdet.geometry.polygons import side_lengths, tightest_rectangle
from keras_textdet.geometry.ribbons import from_other_end, from_rungs

UPRIGHT_ASPECT = 1.5  # a quad any squarer is read as level
MOST_CORNERS = 24
MOST_RUNGS = 12


def as_ribbon(polygon: Polygon, is_one_character: bool = False) -> Polygon:
    """The polygon as a ribbon along its length, from the left."""
    polygon = np.asarray(polygon, np.float32)
    if len(polygon) > MOST_CORNERS:  # traced from a mask, so no one edge is an end
        polygon = cv2.approxPolyDP(polygon, cv2.arcLength(polygon, True) / 200, True)[:, 0]
    if not 4 <= len(polygon) <= 2 * MOST_CORNERS or is_one_character:
        polygon = tightest_rectangle(polygon)
    if cv2.contourArea(polygon, oriented=True) < 0:
        polygon = polygon[::-1]
    ribbon = _quad(polygon, is_one_character) if len(polygon) == 4 else _curve(polygon)
    return ribbon if chord(ribbon)[0] >= 0 else from_other_end(ribbon)


def chord(ribbon: Polygon) -> Array:
    """From the middle of its start to the middle of its end."""
    half = len(ribbon) // 2
    return np.asarray(ribbon[half - 1] + ribbon[half] - ribbon[0] - ribbon[-1]) / 2


def _quad(quad: Polygon, is_one_character: bool) -> Polygon:
    level, upright = sorted(
        (quad, np.roll(quad, 1, 0)), key=lambda q: np.arctan2(*abs(chord(q))[::-1])
    )
    width, height = side_lengths(level)
    return upright if height > UPRIGHT_ASPECT * width and not is_one_character else level


def _curve(polygon: Polygon) -> Polygon:
    """Of every two edges that could be its ends, those that leave the shortest, evenest rungs."""
    count = len(polygon)
    twice = np.concatenate([polygon, polygon, polygon[:1]]) @ (1, 1j)
    arcs = np.concatenate([[0], abs(np.diff(twice)).cumsum()])
    first, last = np.triu_indices(count, 2)
    shares = np.linspace(0, 1, min(count, MOST_RUNGS))

    def side(start: Array, end: Array) -> Array:
        return np.interp(
            arcs[start, None] + (arcs[end] - arcs[start])[:, None] * shares, arcs, twice
        )

    tops, bottoms = side(first + 1, last), side(first + count, last + 1)
    lengths = abs(tops - bottoms)
    best = (lengths.mean(1) + 2 * lengths.std(1)).argmin()
    pairs = np.stack([tops[best], bottoms[best]], 1)
    return from_rungs(np.stack([pairs.real, pairs.imag], -1))
