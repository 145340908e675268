"""Maps for pixels of any shape, in bounded memory."""

from typing import Any

import tensorflow as tf

from keras_textdet.contract import SIDE_MULTIPLE
from keras_textdet.export.serving.cores import Maps
from keras_textdet.runtimes.tiling import CONTEXT, LARGEST_TILE, PADDING_COLOUR


def run_tiled(network: Any, pixels: tf.Tensor, stride: int) -> Maps:
    """Maps whose cells cover the pixels, from a grid of equal tiles."""
    sides = tf.shape(pixels)[:2]
    context = tf.where(sides > LARGEST_TILE, CONTEXT, 0)
    counts = _rounded_up(sides, LARGEST_TILE - 2 * context)
    step = SIDE_MULTIPLE * _rounded_up(sides, counts * SIDE_MULTIPLE)
    rims = tf.pad(tf.stack([context, counts * step - sides + context], 1), [(0, 1), (0, 0)])
    pixels = tf.pad(pixels, rims, constant_values=PADDING_COLOUR[0])

    def run(index: tf.Tensor) -> Maps:
        tile = _cut(pixels, tf.unravel_index(index, counts) * step, step + 2 * context)
        maps = network(tf.ensure_shape(tile, [None, None, 3])[None])
        return {name: _cut(maps[name][0], context // stride, step // stride) for name in maps}

    def joined(tiles: tf.Tensor) -> tf.Tensor:
        grid = tf.reshape(tiles, [counts[0], counts[1], step[0] // stride, -1])
        shape = [*tf.unstack(counts * step // stride), tiles.shape[-1]]
        whole = tf.reshape(tf.transpose(grid, [0, 2, 1, 3]), shape)
        return _cut(whole, (0, 0), _rounded_up(sides, stride))

    types = dict.fromkeys(network.get_concrete_function().structured_outputs, tf.float32)
    indices = tf.range(tf.reduce_prod(counts))
    maps = tf.map_fn(run, indices, parallel_iterations=1, fn_output_signature=types)
    return {name: joined(tiles) for name, tiles in maps.items()}


def _cut(values: tf.Tensor, corner: Any, sides: tf.Tensor) -> tf.Tensor:
    return values[corner[0] : corner[0] + sides[0], corner[1] : corner[1] + sides[1]]


def _rounded_up(numerator: tf.Tensor, denominator: tf.Tensor | int) -> tf.Tensor:
    return -(-numerator // denominator)
