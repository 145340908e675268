"""Maps for pixels of any shape, in bounded memory."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from keras_textdet.contract import SIDE_MULTIPLE
from keras_textdet.export.serving.cores import Maps
from keras_textdet.runtimes.tiling import CONTEXT, LARGEST_TILE, PADDING_COLOUR


def run_tiled(network: Any, pixels: tf.Tensor, stride: int) -> Maps:
    """Maps whose cells cover the pixels, and none of the padding."""
    outputs = network.get_concrete_function().structured_outputs
    channels = {name: maps.shape[-1] for name, maps in outputs.items()}

    def run(tile: tf.Tensor) -> tf.Tensor:
        sides = tf.shape(tile)[:2]
        padding = tf.pad(-sides[:, None] % SIDE_MULTIPLE, [(0, 1), (1, 0)])
        tile = tf.pad(tile, padding, constant_values=PADDING_COLOUR[0])
        maps = network(tf.ensure_shape(tile, [None, None, 3])[None])
        cells = _rounded_up(sides, stride)
        return tf.concat([maps[name][0, : cells[0], : cells[1]] for name in channels], -1)

    joined = _in_spans(lambda band: _in_spans(run, band, 1, stride), pixels, 0, stride)
    return dict(zip(channels, tf.split(joined, list(channels.values()), -1), strict=True))


def _in_spans(
    run: Callable[[tf.Tensor], tf.Tensor], pixels: tf.Tensor, axis: int, stride: int
) -> tf.Tensor:
    """Runs overlapping spans of one axis, and joins their maps at the middle of each overlap."""
    overlap, whole = 2 * CONTEXT, (slice(None),) * axis
    side = tf.shape(pixels)[axis]
    count = tf.maximum(1, _rounded_up(side - overlap, LARGEST_TILE - overlap))
    step = SIDE_MULTIPLE * _rounded_up(side - overlap, count * SIDE_MULTIPLE)
    axis_first = [axis, 1 - axis, 2]
    parts = tf.TensorArray(tf.float32, count, infer_shape=False, element_shape=[None] * 3)
    for index in tf.range(count):
        tf.autograph.experimental.set_loop_options(parallel_iterations=1)
        span = pixels[(*whole, slice(index * step, (index + 1) * step + overlap))]
        length = tf.shape(span)[axis]
        missing = tf.where(index > 0, step + overlap - length, 0)  # all are as long as the first
        padding = tf.scatter_nd([(axis, 1)], [missing], (3, 2))
        maps = run(tf.pad(span, padding, constant_values=PADDING_COLOUR[0]))
        start = tf.where(index > 0, CONTEXT, 0) // stride
        end = tf.where(index < count - 1, (step + CONTEXT) // stride, _rounded_up(length, stride))
        parts = parts.write(index, tf.transpose(maps, axis_first)[start:end])
    return tf.transpose(parts.concat(), axis_first)


def _rounded_up(numerator: tf.Tensor, denominator: tf.Tensor | int) -> tf.Tensor:
    return -(-numerator // denominator)
