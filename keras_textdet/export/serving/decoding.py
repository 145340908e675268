"""Maps to boxes: a function for each head, in which each connected core makes one box."""

import math
from dataclasses import replace

import tensorflow as tf

from keras_textdet.contract import Contract
from keras_textdet.export.serving.cores import Boxes, Cores, Maps, find_cores, is_core
from keras_textdet.heads.cores import SHRINK
from keras_textdet.heads.proposals.decoding import SLOPE_DAMPING
from keras_textdet.heads.quad.targets import UNIT
from keras_textdet.heads.ribbon.decoding import END_VOTERS, LINE_SUPPORT, LINE_THRESHOLD

RIGHT_ANGLE = math.pi / 2


def _quad(maps: Maps, contract: Contract) -> Boxes:
    cores = find_cores(maps, contract)
    offsets = cores.values["corners"] * UNIT
    distances = tf.repeat(tf.norm(tf.reshape(offsets, [-1, 4, 2]), axis=-1), 2, 1)
    corners = cores.vote(tf.tile(cores.points, [1, 4]) + offsets, distances)
    return cores.boxes(tf.reshape(corners, [-1, 4, 2]))


def _rbox(maps: Maps, contract: Contract) -> Boxes:
    cores = find_cores(maps, contract)
    angle = _mean_angle(cores)
    places, distances = _in_frame(cores, angle)
    return cores.boxes(_rectangles(cores.vote(places + distances, distances), angle))


def _ribbon(maps: Maps, contract: Contract) -> Boxes:
    """The words, and the lines that have no word on them."""
    line_maps = {name: maps[f"line_{name}"] for name in ("score", "distances", "angle")}
    fainter = replace(contract, core_threshold=min(contract.core_threshold, LINE_THRESHOLD))
    lines = find_cores(line_maps | {"word": maps["score"]}, fainter)
    is_bare = ~is_core(lines.most(lines.values["word"][:, 0]), contract)

    cores = find_cores(maps | {"line": lines.numbered(tf.shape(maps["score"])[:2])}, contract)
    words = _with_line_support(_round_cores(cores), cores.most(cores.values["line"]), lines.number)
    parts = zip(words, _round_cores(lines), strict=True)
    return Boxes(*(tf.concat([of_words, of_lines[is_bare]], 0) for of_words, of_lines in parts))


def _with_line_support(words: Boxes, line: tf.Tensor, line_count: tf.Tensor) -> Boxes:
    """Each score rises towards the best in its `line`, which is 0 for a word in none."""
    surest = tf.gather(tf.math.unsorted_segment_max(words.scores, line, line_count + 1), line)
    support = tf.where(line > 0, LINE_SUPPORT * (surest - words.scores), 0.0)
    return words._replace(scores=words.scores + support)


def _round_cores(cores: Cores) -> Boxes:
    """Rectangles that hold the whole of each core, however long or curved it is."""
    spans = tf.reduce_sum(tf.reshape(tf.exp(cores.values["distances"]), [-1, 2, 2]), 1)
    thickness = cores.vote(tf.reduce_min(spans, 1, keepdims=True))
    # The cells' own angle suits a short word; along a long one, its least error would add up.
    angle = _mean_angle(cores)
    offsets = cores.points - cores.spread(cores.vote(cores.points))
    _, x, y, _ = tf.split(_towards_sides(offsets, cores.spread(angle)), 4, 1)
    stretch, skew = cores.vote(x * x - y * y), cores.vote(2 * x * y)
    angle += tf.atan2(skew * tf.sign(stretch), tf.abs(stretch) + thickness**2) / 2
    angle -= tf.round(angle / RIGHT_ANGLE) * RIGHT_ANGLE

    places, distances = _in_frame(cores, angle)
    ends = cores.most(places)
    sees = places > cores.spread(ends - END_VOTERS * thickness) - cores.stride
    voted = cores.vote(places + distances, tf.where(sees, distances, math.inf))
    reach = tf.maximum(voted, ends + _margin(thickness, cores.stride))
    return cores.boxes(_rectangles(reach, angle), thickness[:, 0])


def _proposals(maps: Maps, contract: Contract) -> Boxes:
    """A line through the middles of the proposals, as long as the core is with its margins."""
    cores = find_cores(maps, contract)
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
    ends += _margin(thickness, cores.stride)
    reach = tf.where([True, False] * 2, _towards_sides(middle, angle) + height / 2, ends)
    turns = tf.round(angle / RIGHT_ANGLE)  # a steep box's top is another of its sides
    return cores.boxes(_rectangles(_renamed(reach, turns), angle - turns * RIGHT_ANGLE))


HEADS = {"quad": _quad, "rbox": _rbox, "ribbon": _ribbon, "proposals": _proposals}


def _mean_angle(cores: Cores) -> tf.Tensor:
    """Angles a right angle apart describe one box with its sides renamed, so it is modulo that."""
    angles = 4 * cores.values["angle"]
    return tf.atan2(cores.vote(tf.sin(angles)), cores.vote(tf.cos(angles))) / 4


def _in_frame(cores: Cores, angle: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Each cell's place towards the four sides of its core's box, and its distance from each."""
    angle = cores.spread(angle)
    turns = tf.round((cores.values["angle"] - angle) / RIGHT_ANGLE)
    return _towards_sides(cores.points, angle), tf.exp(_renamed(cores.values["distances"], turns))


def _renamed(sides: tf.Tensor, turns: tf.Tensor) -> tf.Tensor:
    return tf.gather(sides, (tf.range(4) - tf.cast(turns, tf.int32)) % 4, batch_dims=1)


def _margin(thickness: tf.Tensor, stride: int) -> tf.Tensor:
    return tf.minimum(SHRINK * thickness, (thickness - stride) / 2)


def _towards_sides(points: tf.Tensor, angle: tf.Tensor) -> tf.Tensor:
    """How far points lie from the origin towards the top, right, bottom and left of a box."""
    outwards = angle + tf.range(-1.0, 3) * RIGHT_ANGLE
    return points[:, :1] * tf.cos(outwards) + points[:, 1:] * tf.sin(outwards)


def _rectangles(reach: tf.Tensor, angle: tf.Tensor) -> tf.Tensor:
    """The quads whose four sides lie that far from the origin."""
    outwards = angle + tf.range(-1.0, 3) * RIGHT_ANGLE
    feet = tf.stack([reach * tf.cos(outwards), reach * tf.sin(outwards)], -1)
    return feet + tf.roll(feet, 1, 1)
