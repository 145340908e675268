"""EAST's rotated-box head (Zhou et al. 2017): polygons to targets, and maps to quads.

A cell near the middle of a word gives its distances to the top, right, bottom and left of the
word's box, as logarithms of pixels so that int8 keeps their relative precision, and the box's
clockwise angle in radians.
"""

from collections.abc import Sequence

import numpy as np

from keras_textdet.arrays import Array, Maps, Polygon, Quads
from keras_textdet.geometry.cores import box_scores, centres, draw_cores, find_cores, no_boxes, vote
from keras_textdet.geometry.polygons import axes, tilt

CHANNELS = {"distances": 4, "angle": 1}


def encode(
    polygons: Sequence[Polygon], ignored: Array, shape: tuple[int, int], stride: int
) -> Maps:
    """Targets for a picture of `shape` (height, width). Words are cut off at its edges."""
    targets, cores = draw_cores(polygons, ignored, shape, stride, CHANNELS)
    for core in cores:
        angle = tilt(core.polygon)
        outline, points = core.visible @ axes(angle).T, core.centres @ axes(angle).T
        (left, top), (right, bottom) = (points - outline.min(0)).T, (outline.max(0) - points).T
        distances = np.stack([top, right, bottom, left], -1)
        targets["distances"][core.cells] = np.log(distances.clip(0.5))
        targets["angle"][core.cells] = angle
    return targets


def decode(maps: Maps, stride: int, core_threshold: float) -> tuple[Quads, Array]:
    """Quads and scores: the cells of each connected core vote for one box."""
    (rows, columns), word = find_cores(maps["score"][..., 0], core_threshold)
    if not len(word):
        return no_boxes()
    confidence = maps["score"][rows, columns, 0]

    # Angles a right angle apart describe one box with its sides renamed, so average modulo that.
    cell_angle = maps["angle"][rows, columns, 0]
    sine, cosine = (vote(word, part(4 * cell_angle), confidence) for part in (np.sin, np.cos))
    angle = np.arctan2(sine, cosine) / 4
    turns = np.rint((cell_angle - angle[word]) / (np.pi / 2)).astype(int)
    distances = np.exp(maps["distances"][rows, columns, (np.arange(4)[:, None] - turns) & 3])

    frame = axes(angle)
    x, y = centres((rows, columns), stride).T
    cos, sin = frame[word, 0].T
    along, across = x * cos + y * sin, y * cos - x * sin
    edges = across - distances[0], along + distances[1], across + distances[2], along - distances[3]
    # A cell knows its nearer edges best, which keeps long words whole.
    trust = confidence / (distances + stride) ** 2
    top, right, bottom, left = (vote(word, *pair) for pair in zip(edges, trust, strict=True))
    corners = np.stack([left, top, right, top, right, bottom, left, bottom], -1).reshape(-1, 4, 2)
    sizes = np.stack([right - left, bottom - top], -1)
    return (corners @ frame).astype(np.float32), box_scores(word, confidence, sizes, stride)
