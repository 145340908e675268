"""Maps to quads for the quadrangle head."""

import tensorflow as tf

from keras_textdet.export.serving import cores
from keras_textdet.heads.quad.targets import UNIT


def decode(maps: cores.Maps, stride: int, core_threshold: float) -> tuple[tf.Tensor, tf.Tensor]:
    cells, word = cores.find_cores(maps["score"][..., 0], core_threshold)
    confidence = cores.at(maps["score"], cells)[:, 0]
    offsets = tf.reshape(cores.at(maps["corners"], cells), [-1, 4, 2]) * UNIT
    trust = confidence[:, None, None] / (tf.norm(offsets, axis=-1, keepdims=True) + stride) ** 2
    quads = cores.vote(word, cores.centres(cells, stride)[:, None] + offsets, trust)
    return quads, cores.box_scores(word, confidence, cores.side_lengths(quads), stride)
