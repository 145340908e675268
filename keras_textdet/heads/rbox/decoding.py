"""Maps to quads."""

import numpy as np

from keras_textdet.arrays import Boxes, Maps
from keras_textdet.geometry.polygons import axes
from keras_textdet.heads.cores import box_scores, centres, find_cores, no_boxes, vote


def decode(maps: Maps, stride: int, core_threshold: float) -> Boxes:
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
    quads = (corners @ frame).astype(np.float32)
    return {"quads": quads, "scores": box_scores(word, confidence, sizes, stride)}
