"""EAST's quadrangle head (Zhou et al. 2017): polygons to targets, and maps to quads.

A cell near the middle of a word gives the x and y from itself to each of the four `corners`,
clockwise from the top left, in units of `UNIT` pixels.
"""

from collections.abc import Sequence

import numpy as np

from keras_textdet.arrays import Array, Maps, Polygon, Quads
from keras_textdet.geometry.cores import box_scores, centres, draw_cores, find_cores, no_boxes, vote
from keras_textdet.geometry.polygons import axes, enclosing_quad, side_lengths, tilt

CHANNELS = {"corners": 8}
UNIT = 32.0  # keeps the network's outputs near 1


def encode(
    polygons: Sequence[Polygon], ignored: Array, shape: tuple[int, int], stride: int
) -> Maps:
    """Targets for a picture of `shape` (height, width). A cut word becomes a rectangle."""
    targets, cores = draw_cores(polygons, ignored, shape, stride, CHANNELS)
    for core in cores:
        is_whole = (core.polygon >= 0).all() and (core.polygon <= shape[::-1]).all()
        quad = _clockwise(enclosing_quad(core.polygon if is_whole else core.visible))
        targets["corners"][core.cells] = (quad - core.centres[:, None]).reshape(-1, 8) / UNIT
    return targets


def _clockwise(quad: Polygon) -> Polygon:
    """The corners from the top left, whichever way the label ran."""
    x, y = ((quad - quad.mean(0)) @ axes(tilt(quad)).T).T
    return quad[np.argsort(np.arctan2(y, x))]


def decode(maps: Maps, stride: int, core_threshold: float) -> tuple[Quads, Array]:
    """Quads and scores: the cells of each core vote, each counting most for its nearest corners."""
    cells, word = find_cores(maps["score"][..., 0], core_threshold)
    if not len(word):
        return no_boxes()
    confidence = maps["score"][cells][:, 0]
    offsets = maps["corners"][cells].reshape(-1, 4, 2) * UNIT
    corners = (centres(cells, stride)[:, None] + offsets).reshape(-1, 8)
    trust = confidence[:, None] / (np.linalg.norm(offsets, axis=-1) + stride) ** 2
    votes = [vote(word, corners[:, index], trust[:, index // 2]) for index in range(8)]
    quads = np.stack(votes, -1).reshape(-1, 4, 2).astype(np.float32)
    return quads, box_scores(word, confidence, side_lengths(quads), stride)
