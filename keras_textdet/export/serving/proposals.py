"""Maps to quads for the proposals head."""

import math

import tensorflow as tf

from keras_textdet.export.serving import cores
from keras_textdet.export.serving.cores import Maps, at, real, vote
from keras_textdet.geometry.polygons import rectangle
from keras_textdet.heads.cores import SHRINK
from keras_textdet.heads.proposals.decoding import (
    CONNECTION_OVERLAP,
    SLOPE_DAMPING,
    SUPPRESSION_OVERLAP,
    WIDEST_GAP,
    Proposals,
)


def decode(maps: Maps, stride: int, core_threshold: float) -> tuple[tf.Tensor, tf.Tensor]:
    score = maps["score"][..., 0]
    cells, core = cores.find_cores(score, core_threshold)
    if "upright" not in maps:
        return _read(score, maps["vertical"], cells, stride)
    upright = tf.gather(vote(core, at(maps["upright"], cells)[:, 0], at(score, cells)), core) > 0.5
    quads, scores = _read(score, maps["vertical"], cells[~upright], stride)
    horizontal = tf.transpose(maps["horizontal"], [1, 0, 2])
    turned, more = _read(tf.transpose(score), horizontal, cells[upright][:, ::-1], stride)
    turned = tf.gather(turned, [0, 3, 2, 1], axis=1)[..., ::-1]
    return tf.concat([quads, turned], 0), tf.concat([scores, more], 0)


def _read(
    score: tf.Tensor, distances: tf.Tensor, cells: tf.Tensor, stride: int
) -> tuple[tf.Tensor, tf.Tensor]:
    if tf.size(cells) == 0:
        return tf.zeros([0, 4, 2], tf.float64), tf.zeros([0], tf.float64)
    cells = tf.gather(cells, tf.argsort(cells[:, 1] * tf.shape(score)[0] + cells[:, 0]))
    points, confidence = cores.centres(cells, stride), at(score, cells)
    spans = points[:, 1:] + tf.exp(at(distances, cells)) * [-1, 1]
    kept, survivor = _suppress(Proposals(cells[:, 1], spans, confidence))
    chain = _connect(kept, stride)
    cell_chain = tf.gather(chain, survivor)
    quads, sizes = _fit(kept, chain, points, cell_chain, stride)
    return quads, cores.box_scores(cell_chain, confidence, sizes, stride)


def _suppress(proposals: Proposals) -> tuple[Proposals, tf.Tensor]:
    columns, spans, weights = proposals
    apart = _overlap(spans[:-1], spans[1:]) < SUPPRESSION_OVERLAP
    first = tf.concat([[True], (columns[1:] > columns[:-1]) | apart], 0)
    survivor = tf.cumsum(tf.cast(first, tf.int32)) - 1
    merged = vote(survivor, spans, weights[:, None])
    return Proposals(columns[first], merged, cores.total(survivor, weights)), survivor


def _connect(proposals: Proposals, stride: int) -> tf.Tensor:
    columns, spans, _ = proposals
    count = tf.size(columns)
    reach = 1 + tf.cast(WIDEST_GAP * (spans[:, 1] - spans[:, 0]) / stride, tf.int32)
    ahead = tf.ragged.range(1, reach + 1, row_splits_dtype=tf.int32)
    lefts, steps = ahead.value_rowids(), ahead.values
    column_length = tf.reduce_max(spans) - tf.reduce_min(spans) + 1
    places = real(columns) * column_length + tf.reduce_mean(spans, 1)
    order = tf.argsort(places, stable=True)
    wanted = tf.gather(places, lefts) + real(steps) * column_length
    below = tf.searchsorted(tf.gather(places, order), wanted)
    rights = tf.gather(order, tf.clip_by_value(tf.concat([below - 1, below], 0), 0, count - 1))
    lefts, steps = tf.tile(lefts, [2]), tf.tile(steps, [2])
    linked = tf.gather(columns, rights) == tf.gather(columns, lefts) + steps
    linked &= _overlap(tf.gather(spans, lefts), tf.gather(spans, rights)) > CONNECTION_OVERLAP
    return cores.components(count, lefts[linked], rights[linked])


def _overlap(first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
    lower, higher = tf.minimum(first, second), tf.maximum(first, second)
    return (lower[:, 1] - higher[:, 0]) / (higher[:, 1] - lower[:, 0])


def _fit(
    proposals: Proposals, chain: tf.Tensor, points: tf.Tensor, point_chain: tf.Tensor, stride: int
) -> tuple[tf.Tensor, tf.Tensor]:
    columns, spans, weights = proposals
    places = tf.stack([(real(columns) + 0.5) * stride, tf.reduce_mean(spans, 1)], -1)
    middle = vote(chain, places, weights[:, None])
    x, y = tf.unstack(places - tf.gather(middle, chain), 2, 1)
    span = vote(chain, spans[:, 1] - spans[:, 0], weights)
    spread = vote(chain, x * x, weights) + SLOPE_DAMPING * span**2
    angle = tf.atan(vote(chain, x * y, weights) / spread)
    direction, height = cores.axes(angle)[:, 0], span * tf.cos(angle)

    offsets = points - tf.gather(middle, point_chain)
    along = tf.reduce_sum(offsets * tf.gather(direction, point_chain), 1)
    start = tf.math.unsorted_segment_min(along, point_chain, tf.size(angle))
    end = tf.math.unsorted_segment_max(along, point_chain, tf.size(angle))
    length = end - start + stride
    thickness = tf.minimum(height, length / (1 - 2 * SHRINK))
    length += tf.minimum(2 * SHRINK * thickness, thickness - stride)
    middle += direction * (start + end)[:, None] / 2

    steep = tf.abs(angle) > math.pi / 4
    sizes = tf.stack([length, height], -1)
    sizes = tf.where(steep[:, None], sizes[:, ::-1], sizes)
    angle = tf.where(steep, angle - tf.sign(angle) * math.pi / 2, angle)
    corners = sizes[:, None] * rectangle(-0.5, -0.5, 0.5, 0.5).tolist() @ cores.axes(angle)
    return corners + middle[:, None], sizes
