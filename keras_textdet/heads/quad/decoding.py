"""Maps to quads."""

import numpy as np

from keras_textdet.arrays import Boxes, Maps
from keras_textdet.geometry.polygons import side_lengths
from keras_textdet.heads.cores import box_scores, centres, find_cores, no_boxes, vote
from keras_textdet.heads.quad.targets import UNIT


def decode(maps: Maps, stride: int, core_threshold: float) -> Boxes:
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
    return {"quads": quads, "scores": box_scores(word, confidence, side_lengths(quads), stride)}
