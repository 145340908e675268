"""Maps to quads for the rotated-box head."""

import math

import tensorflow as tf

from keras_textdet.export.serving.cores import Maps, at, axes, box_scores, centres, find_cores, vote


def decode(maps: Maps, stride: int, core_threshold: float) -> tuple[tf.Tensor, tf.Tensor]:
    cells, word = find_cores(maps["score"][..., 0], core_threshold)
    confidence, cell_angle = at(maps["score"], cells)[:, 0], at(maps["angle"], cells)[:, 0]

    sine = vote(word, tf.sin(4 * cell_angle), confidence)
    angle = tf.atan2(sine, vote(word, tf.cos(4 * cell_angle), confidence)) / 4
    turns = tf.cast(tf.round((cell_angle - tf.gather(angle, word)) / (math.pi / 2)), tf.int32)
    sides = (tf.range(4) - turns[:, None]) % 4
    distances = tf.exp(tf.gather(at(maps["distances"], cells), sides, batch_dims=1))

    frame = axes(angle)
    place = tf.reduce_sum(tf.gather(frame, word) * centres(cells, stride)[:, None], -1)
    edges = tf.gather(place, [1, 0, 1, 0], axis=1) + distances * [-1, 1, 1, -1]
    trust = confidence[:, None] / (distances + stride) ** 2
    top, right, bottom, left = tf.unstack(vote(word, edges, trust), 4, 1)
    corners = tf.stack([left, top, right, top, right, bottom, left, bottom], -1)
    sizes = tf.stack([right - left, bottom - top], -1)
    return tf.reshape(corners, [-1, 4, 2]) @ frame, box_scores(word, confidence, sizes, stride)
