"""Maps to quads."""

from collections.abc import Sequence

import numpy as np

from keras_textdet.arrays import Array, Boxes, Maps, Quads
from keras_textdet.geometry.polygons import axes
from keras_textdet.heads.cores import Cells, box_scores, centres, find_cores, no_boxes, vote


def decode(maps: Maps, stride: int, core_threshold: float) -> Boxes:
    """Quads and scores: the cells of each connected core vote for one box."""
    cells, word = find_cores(maps["score"][..., 0], core_threshold)
    if not len(word):
        return no_boxes()
    confidence, cell_angle = maps["score"][cells][:, 0], maps["angle"][cells][:, 0]
    angle = mean_angle(word, cell_angle, confidence)
    distances = np.exp(maps["distances"][cells].T)
    edges, distances = edge_votes(cells, cell_angle, distances, angle, word, stride)
    # A cell knows its nearer edges best, which keeps long words whole.
    trust = confidence / (distances + stride) ** 2
    quads, sizes = quads_between(
        [vote(word, *pair) for pair in zip(edges, trust, strict=True)], angle
    )
    return {"quads": quads, "scores": box_scores(word, confidence, sizes, stride)}


def mean_angle(word: Array, cell_angle: Array, confidence: Array) -> Array:
    """Angles a right angle apart describe one box with its sides renamed, so it is modulo that."""
    sine, cosine = (vote(word, part(4 * cell_angle), confidence) for part in (np.sin, np.cos))
    return np.asarray(np.arctan2(sine, cosine) / 4)


def edge_votes(
    cells: Cells,
    cell_angle: Array,
    distances: Array,
    angle: Array,
    word: Array,
    stride: int,
) -> tuple[Array, Array]:
    """Where each cell puts its word's four edges, in that word's frame, and its distances."""
    turns = np.rint((cell_angle - angle[word]) / (np.pi / 2)).astype(int)
    distances = np.take_along_axis(distances, (np.arange(4)[:, None] - turns) & 3, 0)
    x, y = centres(cells, stride).T
    cos, sin = np.cos(angle)[word], np.sin(angle)[word]
    along, across = x * cos + y * sin, y * cos - x * sin
    top, right, bottom, left = distances
    return np.stack([across - top, along + right, across + bottom, along - left]), distances


def quads_between(edges: Sequence[Array], angle: Array) -> tuple[Quads, Array]:
    """The boxes with these tops, rights, bottoms and lefts, and their widths and heights."""
    top, right, bottom, left = edges
    corners = np.stack([left, top, right, top, right, bottom, left, bottom], -1).reshape(-1, 4, 2)
    return (corners @ axes(angle)).astype(np.float32), np.stack([right - left, bottom - top], -1)
