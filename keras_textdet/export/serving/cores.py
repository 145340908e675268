"""What the heads share: connected cores, their cells' votes, and scores."""

from typing import NamedTuple

import tensorflow as tf

from keras_textdet.contract import Contract
from keras_textdet.heads.cores import FILL_EXPONENT, SHRINK

Maps = dict[str, tf.Tensor]
LATER_NEIGHBOURS = (0, 1), (1, -1), (1, 0), (1, 1)  # with their opposites, all eight


class Boxes(NamedTuple):
    quads: tf.Tensor
    scores: tf.Tensor
    thickness: tf.Tensor  # of the text, which is less than its quad's where it curves


class Cores(NamedTuple):
    """The cells above a threshold: their middles, their values in each map, and their core."""

    points: tf.Tensor
    values: Maps
    core: tf.Tensor
    number: tf.Tensor  # of cores
    stride: int

    def total(self, values: tf.Tensor) -> tf.Tensor:
        # In float32, the sums of a large core far down a long picture are pixels out.
        sums = tf.math.unsorted_segment_sum(tf.cast(values, tf.float64), self.core, self.number)
        return tf.cast(sums, tf.float32)

    def most(self, values: tf.Tensor) -> tf.Tensor:
        return tf.math.unsorted_segment_max(values, self.core, self.number)

    def vote(self, values: tf.Tensor, distances: tf.Tensor | float = 0.0) -> tf.Tensor:
        """Each core's mean. A cell counts for more where it is sure, and for what is near it."""
        trust = self.values["score"] / (distances + self.stride) ** 2
        return self.total(values * trust) / self.total(trust)

    def spread(self, values: tf.Tensor) -> tf.Tensor:
        """Each core's values, for each of its cells."""
        return tf.gather(values, self.core)

    def numbered(self, shape: tf.Tensor) -> tf.Tensor:
        """A map that numbers the cores from 1."""
        cells = tf.cast(self.points[:, ::-1] / self.stride, tf.int32)
        return tf.scatter_nd(cells, self.core + 1, shape)

    def boxes(self, quads: tf.Tensor, thickness: tf.Tensor | float = float("inf")) -> Boxes:
        """A score is the core's mean confidence, lowered where a few cells claim a large box."""
        short, long = tf.unstack(tf.sort(side_lengths(quads)), 2, 1)
        thickness = tf.maximum(tf.minimum(short, thickness), 1)
        area = tf.maximum(long - 2 * SHRINK * thickness, 1) * (1 - 2 * SHRINK) * thickness
        filled = tf.minimum(self.total(tf.ones_like(self.core)) * self.stride**2 / area, 1)
        return Boxes(
            quads, self.vote(self.values["score"])[:, 0] * filled**FILL_EXPONENT, thickness
        )


def find_cores(maps: Maps, contract: Contract) -> Cores:
    cells = tf.cast(tf.where(is_core(maps["score"][..., 0], contract)), tf.int32)
    roots, core = tf.unique(_roots(cells, tf.shape(maps["score"])[:2]))
    points = (tf.cast(cells[:, ::-1], tf.float32) + 0.5) * contract.stride
    values = {name: tf.gather_nd(each, cells) for name, each in maps.items()}
    return Cores(points, values, core, tf.size(roots), contract.stride)


def is_core(score: tf.Tensor, contract: Contract) -> tf.Tensor:
    return score > min(contract.threshold, contract.core_threshold)


def side_lengths(quads: tf.Tensor) -> tf.Tensor:
    """Each quad's width and height."""
    edges = tf.roll(quads, -1, 1) - quads
    return tf.norm(edges[:, :2] - edges[:, 2:], axis=-1) / 2


def _roots(cells: tf.Tensor, shape: tf.Tensor) -> tf.Tensor:
    """The first cell of each one's core: hang each root on a lower one, flatten, and repeat."""
    root = tf.range(tf.shape(cells)[0])
    numbers = tf.scatter_nd(cells + 1, root + 1, shape + 2) - 1
    neighbours = tf.gather_nd(numbers, cells[:, None] + 1 + LATER_NEIGHBOURS)
    links = tf.cast(tf.where(neighbours >= 0), tf.int32)
    ends = tf.stack([links[:, 0], tf.gather_nd(neighbours, links)])
    while tf.reduce_any(ends[0] != ends[1]):
        higher, lower = tf.reduce_max(ends, 0), tf.reduce_min(ends, 0)
        root = tf.tensor_scatter_nd_min(root, higher[:, None], lower)
        while tf.reduce_any(root != tf.gather(root, root)):
            root = tf.gather(root, root)
        ends = tf.gather(root, ends)
    return root
