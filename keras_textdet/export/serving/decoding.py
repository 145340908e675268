"""Maps to quads and scores. Each connected core makes one box, in the way of its head."""

import math
from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from keras_textdet.contract import Contract
from keras_textdet.heads.cores import FILL_EXPONENT, SHRINK
from keras_textdet.heads.proposals.decoding import SLOPE_DAMPING
from keras_textdet.heads.quad.targets import UNIT

LATER_NEIGHBOURS = (0, 1), (1, -1), (1, 0), (1, 1)  # with their opposites, all eight


class Cores(NamedTuple):
    """The cells above a threshold: their middles, their values in each map, and their core."""

    points: tf.Tensor
    values: dict[str, tf.Tensor]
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


def decode(maps: dict[str, tf.Tensor], contract: Contract) -> tuple[tf.Tensor, tf.Tensor]:
    is_core = maps["score"][..., 0] > min(contract.threshold, contract.core_threshold)
    cells = tf.cast(tf.where(is_core), tf.int32)
    roots, core = tf.unique(_roots(cells, tf.shape(is_core)))
    points = (tf.cast(cells[:, ::-1], tf.float32) + 0.5) * contract.stride
    values = {name: tf.gather_nd(each, cells) for name, each in maps.items()}
    cores = Cores(points, values, core, tf.size(roots), contract.stride)
    quads = HEADS[contract.head](cores)
    sizes = tf.maximum(side_lengths(quads), 1)
    area = tf.reduce_prod(sizes - 2 * SHRINK * tf.reduce_min(sizes, 1, keepdims=True), 1)
    filled = tf.minimum(cores.total(tf.ones_like(cores.core)) * cores.stride**2 / area, 1)
    return quads, cores.vote(cores.values["score"])[:, 0] * filled**FILL_EXPONENT


def side_lengths(quads: tf.Tensor) -> tf.Tensor:
    """Each quad's width and height."""
    edges = tf.roll(quads, -1, 1) - quads
    return tf.norm(edges[:, :2] - edges[:, 2:], axis=-1) / 2


def _quad(cores: Cores) -> tf.Tensor:
    offsets = cores.values["corners"] * UNIT
    distances = tf.repeat(tf.norm(tf.reshape(offsets, [-1, 4, 2]), axis=-1), 2, 1)
    return tf.reshape(cores.vote(tf.tile(cores.points, [1, 4]) + offsets, distances), [-1, 4, 2])


def _rbox(cores: Cores) -> tf.Tensor:
    # Angles a right angle apart describe one box with its sides renamed, so average modulo that.
    angles = cores.values["angle"]
    angle = tf.atan2(cores.vote(tf.sin(4 * angles)), cores.vote(tf.cos(4 * angles))) / 4
    turns = tf.cast(tf.round((angles - cores.spread(angle)) / (math.pi / 2)), tf.int32)
    distances = tf.exp(
        tf.gather(cores.values["distances"], (tf.range(4) - turns) % 4, batch_dims=1)
    )
    reach = _towards_sides(cores.points, cores.spread(angle)) + distances
    return _rectangles(cores.vote(reach, distances), angle)


def _proposals(cores: Cores) -> tf.Tensor:
    """A line through the middles of the proposals, as long as the core is with its margins."""
    distances, across = cores.values["vertical"], tf.ones_like(cores.points) * (0, 1)
    if "upright" in cores.values:
        upright = cores.spread(cores.vote(cores.values["upright"])) > 0.5
        distances = tf.where(upright, cores.values["horizontal"], distances)
        across = tf.where(upright, 1 - across, across)
    before, after = tf.split(tf.exp(distances), 2, 1)
    middles, spans = cores.points + across * (after - before) / 2, across * (after + before)
    middle = cores.vote(middles)
    x, y = tf.split(middles - cores.spread(middle), 2, 1)
    damping = SLOPE_DAMPING * (spans[:, 1:] ** 2 - spans[:, :1] ** 2)
    angle = tf.atan2(cores.vote(2 * x * y), cores.vote(x * x - y * y + damping)) / 2

    height = tf.abs(_towards_sides(cores.vote(spans), angle)[:, :1])
    ends = cores.most(_towards_sides(cores.points, cores.spread(angle))) + cores.stride / 2
    thickness = tf.minimum(height, (ends[:, 1:2] + ends[:, 3:]) / (1 - 2 * SHRINK))
    ends += tf.minimum(SHRINK * thickness, (thickness - cores.stride) / 2)
    reach = tf.where([True, False] * 2, _towards_sides(middle, angle) + height / 2, ends)
    turns = tf.round(angle / (math.pi / 2))  # a steep box's top is another of its sides
    sides = (tf.range(4) - tf.cast(turns, tf.int32)) % 4
    return _rectangles(tf.gather(reach, sides, batch_dims=1), angle - turns * math.pi / 2)


HEADS: dict[str, Callable[[Cores], tf.Tensor]] = {
    "rbox": _rbox,
    "quad": _quad,
    "proposals": _proposals,
}


def _towards_sides(points: tf.Tensor, angle: tf.Tensor) -> tf.Tensor:
    """How far points lie from the origin towards the top, right, bottom and left of a box."""
    outwards = angle + tf.range(-1.0, 3) * math.pi / 2
    return points[:, :1] * tf.cos(outwards) + points[:, 1:] * tf.sin(outwards)


def _rectangles(reach: tf.Tensor, angle: tf.Tensor) -> tf.Tensor:
    """The quads whose four sides lie that far from the origin."""
    outwards = angle + tf.range(-1.0, 3) * math.pi / 2
    feet = tf.stack([reach * tf.cos(outwards), reach * tf.sin(outwards)], -1)
    return feet + tf.roll(feet, 1, 1)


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
