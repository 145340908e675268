"""Looks at a picture at the scales that its text calls for.

Boxes are the rows of one tensor, so that loops can carry them: the corners in the picture's own
pixels, the score, and the scale of the look that found the box.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from keras_textdet.contract import Contract
from keras_textdet.errors import ExportError
from keras_textdet.export.serving import proposals, quad, rbox
from keras_textdet.export.serving.cores import real, side_lengths
from keras_textdet.export.serving.pictures import resize
from keras_textdet.export.serving.tiling import run_tiled
from keras_textdet.inference import passes, scales

HEADS = {"rbox": rbox, "quad": quad, "proposals": proposals}
COLUMNS = 10
ANY_LENGTH = tf.TensorShape([None])
SAMPLES, SAMPLE_STEP = 610, 377  # a Fibonacci lattice: it stands for a box's area


def quads_of(boxes: tf.Tensor) -> tf.Tensor:
    return tf.reshape(boxes[:, :8], [-1, 4, 2])


def scores_of(boxes: tf.Tensor) -> tf.Tensor:
    return boxes[:, 8]


def searcher(network: Any, contract: Contract) -> Callable[[tf.Tensor], tf.Tensor]:
    """A function from pixels to their boxes."""
    if contract.head not in HEADS:
        raise ExportError(f"the head {contract.head!r} has no decoder in export/serving")
    picture, scale = tf.TensorSpec([None, None, 3], tf.uint8), tf.TensorSpec([], tf.float64)
    # Functions of their own, so that the graph holds each once however often it is called.
    find = tf.function(
        lambda pixels, sides, scale, turned: _find(network, contract, pixels, sides, scale, turned),
        [picture, tf.TensorSpec([2], tf.float64), scale, tf.TensorSpec([], tf.bool)],
    )
    look = tf.function(lambda pixels, scale: _look(find, contract, pixels, scale), [picture, scale])
    return partial(_search, look, contract)


def _search(look: Any, contract: Contract, pixels: tf.Tensor) -> tf.Tensor:
    sides, frame, one = real(tf.shape(pixels)[:2]), contract.frame, real(1)
    longer, shorter = tf.reduce_max(sides), tf.reduce_min(sides)
    fitting = tf.minimum(one, tf.maximum(frame[0] / longer, frame[1] / shorter))
    room = scales.MOST_FRAMES_ENLARGED * frame[0] * frame[1] / (longer * shorter)
    closest = tf.clip_by_value(room**0.5, 1, 2)
    closest = tf.minimum(closest, (scales.MOST_PIXELS / (longer * shorter)) ** 0.5)

    looked = tf.maximum(fitting, scales.SMALLEST_FIRST_SCALE)[None]  # from close to distant
    boxes = look(pixels, looked[0])
    while looked[0] < 0.8 * closest and _has_small_text(boxes, looked[0]):
        tf.autograph.experimental.set_loop_options(shape_invariants=[(looked, ANY_LENGTH)])
        looked = tf.concat([[tf.minimum(2 * looked[0], closest)], looked], 0)
        boxes = tf.concat([boxes, look(pixels, looked[0])], 0)
    while looked[-1] > 1.5 * fitting or _may_have_large_text(boxes, looked[-1], shorter):
        tf.autograph.experimental.set_loop_options(shape_invariants=[(looked, ANY_LENGTH)])
        is_large = _has_large_text(boxes, looked[-1])
        step = real(tf.where(is_large, scales.SHORT_STEP_BACK, scales.STEP_BACK))
        looked = tf.concat([looked, [looked[-1] / step]], 0)
        boxes = tf.concat([boxes, look(pixels, looked[-1])], 0)
    return _combine(boxes[scores_of(boxes) >= contract.threshold], looked)


def _look(find: Any, contract: Contract, pixels: tf.Tensor, scale: tf.Tensor) -> tf.Tensor:
    def sureness(boxes: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(tf.maximum(scores_of(boxes) - contract.threshold, 0))

    whole = real(tf.shape(pixels)[:2])
    pixels = resize(pixels, tf.cast(tf.maximum(tf.round(whole * scale), 1), tf.int32))
    boxes = find(pixels, whole, scale, False)
    sides = side_lengths(quads_of(boxes))
    wide, tall = tf.unstack(tf.reduce_sum(real(sides > passes.ELONGATED * sides[:, ::-1]), 0), 2)
    if tall > wide:
        turned = find(pixels, whole, scale, True)
        if sureness(turned) > sureness(boxes):
            boxes = turned
    return boxes


def _find(
    network: Any,
    contract: Contract,
    pixels: tf.Tensor,
    sides: tf.Tensor,
    scale: tf.Tensor,
    turned: tf.Tensor,
) -> tf.Tensor:
    """The boxes in resized pixels, of a picture that has these `sides`."""
    seen = real(tf.shape(pixels)[:2])
    if turned:
        pixels = tf.image.rot90(pixels)
    maps = run_tiled(network, pixels, contract.stride)
    core_threshold = min(contract.threshold, contract.core_threshold)
    quads, scores = HEADS[contract.head].decode(maps, contract.stride, core_threshold)
    if turned:
        quads = tf.roll(tf.stack([seen[1] - quads[..., 1], quads[..., 0]], -1), 1, 1)
    quads = tf.minimum(tf.maximum(quads * (sides / seen)[::-1], 0), sides[::-1])
    rest = tf.stack([scores, tf.fill(tf.shape(scores), scale)], 1)
    boxes = tf.concat([tf.reshape(quads, [-1, 8]), rest], 1)
    is_hint = scores >= min(contract.threshold, passes.HINT_THRESHOLD)
    return tf.ensure_shape(boxes[is_hint & (_thicknesses(boxes, scale) >= 2)], [None, COLUMNS])


def _found_at(boxes: tf.Tensor, scale: tf.Tensor) -> tf.Tensor:
    return boxes[boxes[:, -1] == scale]


def _thicknesses(boxes: tf.Tensor, scale: tf.Tensor) -> tf.Tensor:
    return tf.reduce_min(side_lengths(quads_of(boxes)), 1) * scale


def _has_small_text(boxes: tf.Tensor, scale: tf.Tensor) -> tf.Tensor:
    limit = real(tf.where(scale < 1, scales.SMALL_TEXT, scales.SMALL_TEXT_AT_FULL_SIZE))
    small = real(_thicknesses(_found_at(boxes, scale), scale) < limit)
    return tf.reduce_sum(small) >= tf.maximum(0.25 * real(tf.size(small)), 3)


def _may_have_large_text(boxes: tf.Tensor, scale: tf.Tensor, shorter_side: tf.Tensor) -> tf.Tensor:
    hinted = (tf.size(_found_at(boxes, scale)) == 0) | _has_large_text(boxes, scale)
    return hinted & (shorter_side * scale >= 1.5 * scales.LARGE_TEXT)


def _has_large_text(boxes: tf.Tensor, scale: tf.Tensor) -> tf.Tensor:
    return tf.reduce_any(_thicknesses(_found_at(boxes, scale), scale) >= scales.HINT_OF_LARGE_TEXT)


def _combine(boxes: tf.Tensor, looked: tf.Tensor) -> tf.Tensor:
    """From close to distant: a large word replaces the pieces that closer looks made of it."""
    found = _found_at(boxes, looked[0])
    for index in tf.range(1, tf.size(looked)):
        large = _found_at(boxes, looked[index])
        large = large[_thicknesses(large, looked[index - 1]) >= scales.LARGE_TEXT]
        found = tf.concat([found[_covered(quads_of(found), quads_of(large)) < 0.5], large], 0)
    return found


def _covered(quads: tf.Tensor, covers: tf.Tensor) -> tf.Tensor:
    """The share of each quad that lies under clockwise `covers` of which it could be a piece."""
    u, v = (np.outer([1, SAMPLE_STEP], range(SAMPLES)) % SAMPLES + 0.5) / SAMPLES
    blend = tf.constant(np.stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v], -1))
    points = (blend @ quads)[:, :, None]
    inside = tf.zeros(tf.shape(points)[:2], tf.bool)
    thicknesses = tf.reduce_min(side_lengths(quads), 1, keepdims=True)
    for cover in covers:
        thinnest = scales.THINNEST_PIECE * tf.reduce_min(side_lengths(cover[None]))
        edges, offsets = tf.roll(cover, -1, 0) - cover, points - cover
        under = tf.reduce_all(edges[:, 0] * offsets[..., 1] >= edges[:, 1] * offsets[..., 0], -1)
        inside |= under & (thicknesses >= thinnest)
    return tf.reduce_mean(real(inside), 1)
