"""What the heads share: connected cores, votes and scores. Numbers are float64."""

import tensorflow as tf

from keras_textdet.heads.cores import FILL_EXPONENT, SHRINK

Maps = dict[str, tf.Tensor]
LATER_NEIGHBOURS = (0, 1), (1, -1), (1, 0), (1, 1)  # with their opposites, all eight


def real(values: tf.Tensor) -> tf.Tensor:
    return tf.cast(values, tf.float64)


def at(values: tf.Tensor, cells: tf.Tensor) -> tf.Tensor:
    return real(tf.gather_nd(values, cells))


def centres(cells: tf.Tensor, stride: int) -> tf.Tensor:
    return (real(cells[:, ::-1]) + 0.5) * stride


def find_cores(score: tf.Tensor, threshold: float) -> tuple[tf.Tensor, tf.Tensor]:
    """The row and column of each cell above a threshold, and the number of its core."""
    cells = tf.cast(tf.where(score > threshold), tf.int32)
    count = tf.shape(cells)[0]
    numbers = tf.scatter_nd(cells + 1, tf.range(count) + 1, tf.shape(score) + 2) - 1
    neighbours = tf.gather_nd(numbers, cells[:, None] + 1 + LATER_NEIGHBOURS)
    links = tf.cast(tf.where(neighbours >= 0), tf.int32)
    return cells, components(count, links[:, 0], tf.gather_nd(neighbours, links))


def components(count: tf.Tensor, firsts: tf.Tensor, seconds: tf.Tensor) -> tf.Tensor:
    """Numbers the connected parts of a graph: hang each root on a lower one, flatten, repeat."""
    root, ends = tf.range(count), tf.stack([firsts, seconds])
    while tf.reduce_any(ends[0] != ends[1]):
        higher, lower = tf.reduce_max(ends, 0), tf.reduce_min(ends, 0)
        root = tf.tensor_scatter_nd_min(root, higher[:, None], lower)
        while tf.reduce_any(root != tf.gather(root, root)):
            root = tf.gather(root, root)
        ends = tf.gather(root, ends)
    return tf.unique(root).idx


def count_of(groups: tf.Tensor) -> tf.Tensor:
    return tf.maximum(tf.reduce_max(groups), -1) + 1


def total(groups: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    return tf.math.unsorted_segment_sum(values, groups, count_of(groups))


def vote(groups: tf.Tensor, values: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
    """Each group's weighted mean."""
    return total(groups, values * weights) / total(groups, weights)


def box_scores(boxes: tf.Tensor, confidence: tf.Tensor, sizes: tf.Tensor, stride: int) -> tf.Tensor:
    sizes = tf.maximum(sizes, 1)
    core = sizes - 2 * SHRINK * tf.reduce_min(sizes, 1, keepdims=True)
    filled = total(boxes, tf.ones_like(confidence)) * stride**2 / tf.reduce_prod(core, 1)
    return vote(boxes, confidence, confidence) * tf.minimum(filled, 1) ** FILL_EXPONENT


def axes(angle: tf.Tensor) -> tf.Tensor:
    """The unit vectors along and across text at each angle, as the rows of (count, 2, 2)."""
    cos, sin = tf.cos(angle), tf.sin(angle)
    return tf.reshape(tf.stack([cos, sin, -sin, cos], -1), [-1, 2, 2])


def side_lengths(quads: tf.Tensor) -> tf.Tensor:
    """Each quad's width and height."""
    first, second, third, fourth = tf.unstack(quads, 4, 1)
    sides = [second + third - first - fourth, third + fourth - first - second]
    return tf.norm(tf.stack(sides, 1), axis=-1) / 2
