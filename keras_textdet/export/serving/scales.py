"""Passes over a picture from distant to close. Each keeps the words too large for the next."""

from typing import Any

import tensorflow as tf

from keras_textdet.contract import Contract
from keras_textdet.export.serving.cores import Boxes, side_lengths
from keras_textdet.export.serving.decoding import HEADS
from keras_textdet.export.serving.pictures import resize
from keras_textdet.export.serving.tiling import run_tiled
from keras_textdet.inference.passes import PAGE_SCORE, PAGE_SUPPORT, PAGE_WORDS

# Sizes are in pixels as the network sees them, and a word's size is its thickness.
SMALL_TEXT = 18  # it earns a closer pass
LARGE_TEXT = 40  # at twice the scale, it might be found in pieces
SHORTEST_SIDE = 48  # of the most distant pass
SURROUNDINGS = 48  # what a closer pass sees round each word
THINNEST_PIECE = 0.3  # of a large word; anything thinner under its box is a word of its own
HINT = 0.5  # the least score that steers a closer pass
SMALLEST_USUAL_SCALE, LARGEST_SCALE = 0.3, 2  # below the first, a scan's text would leave no hint
MOST_PIXELS = 64e6
QUADS, SCORES = tf.TensorShape([None, 4, 2]), tf.TensorShape([None])


def search(network: Any, contract: Contract, pixels: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Quads and scores. Passes up to the frame's scale see everything, and closer ones hints."""
    sides = tf.cast(_size(pixels), tf.float32)
    fitting = tf.reduce_max(contract.frame / tf.sort(sides, direction="DESCENDING"))
    scale = usual = tf.clip_by_value(fitting, SMALLEST_USUAL_SCALE, 1)
    closest = tf.minimum((MOST_PIXELS / tf.reduce_prod(sides)) ** 0.5, LARGEST_SCALE)
    while tf.reduce_min(sides) * scale >= 2 * SHORTEST_SIDE:
        scale /= 2

    whole = sides * [[(0, 0), (1, 0), (1, 1), (0, 1)]]
    quads, scores, hints = whole[:0], tf.zeros([0]), whole
    while tf.size(hints) > 0:
        tf.autograph.experimental.set_loop_options(
            parallel_iterations=1,
            shape_invariants=[(quads, QUADS), (scores, SCORES), (hints, QUADS)],
        )
        size = tf.maximum(tf.round(sides * scale), 1)
        seen = resize(pixels, tf.cast(tf.reverse(size, [0]), tf.int32))
        found, sureness, thickness = _find(network, contract, seen, hints * size / sides)
        found *= sides / size
        is_new = ~_is_piece(found, quads) & (_thickness(found) * scale >= 2)
        if contract.head == "ribbon":
            sureness += _page_support(tf.concat([scores, sureness[is_new]], 0)) * (1 - sureness)
        is_hint = is_new & (sureness >= min(HINT, contract.threshold))
        goes_on = tf.reduce_any(is_hint & (thickness < SMALL_TEXT)) & (2 * scale <= closest)
        waits = (goes_on | (scale < usual)) & (thickness < LARGE_TEXT)
        kept = is_new & ~waits & (sureness >= contract.threshold)
        quads, scores = tf.concat([quads, found[kept]], 0), tf.concat([scores, sureness[kept]], 0)
        hints = whole if scale < usual else found[is_hint & waits]
        scale *= 2
    return quads, scores


def _find(network: Any, contract: Contract, pixels: tf.Tensor, hints: tf.Tensor) -> Boxes:
    """One pass, over the rows and the columns of pixels that come near a hint."""
    width, height = tf.unstack(_size(pixels))
    columns, rows = _near(hints[..., 0], width), _near(hints[..., 1], height)
    if tf.size(rows) < height or tf.size(columns) < width:
        pixels = tf.gather(tf.gather(pixels, rows), columns, axis=1)
    quads, *rest = HEADS[contract.head](run_tiled(network, pixels, contract.stride), contract)
    middles = tf.clip_by_value(tf.cast(tf.reduce_mean(quads, 1), tf.int32), 0, _size(pixels) - 1)
    places = tf.stack([tf.gather(columns, middles[:, 0]), tf.gather(rows, middles[:, 1])], 1)
    quads += tf.cast(places - middles, tf.float32)[:, None]
    return Boxes(tf.clip_by_value(quads, 0.0, tf.cast([width, height], tf.float32)), *rest)


def _page_support(scores: tf.Tensor) -> tf.Tensor:
    """How far scores rise towards 1, as in `inference.passes.with_page_support`."""
    sure, (fewest, most) = tf.reduce_sum(tf.cast(scores >= PAGE_SCORE, tf.float32)), PAGE_WORDS
    return PAGE_SUPPORT * tf.clip_by_value((sure - fewest) / (most - fewest), 0, 1)


def _near(corners: tf.Tensor, side: tf.Tensor) -> tf.Tensor:
    ends = tf.reduce_min(corners, 1) - SURROUNDINGS, tf.reduce_max(corners, 1) + SURROUNDINGS
    starts, stops = (tf.sort(tf.cast(each, tf.int32)) for each in ends)
    places = tf.range(side)
    return places[tf.searchsorted(starts, places, "right") > tf.searchsorted(stops, places)]


def _is_piece(quads: tf.Tensor, words: tf.Tensor) -> tf.Tensor:
    """Whether each quad has its middle in one of the clockwise `words`, and is nearly as thick."""
    middles, thickness = tf.reduce_mean(quads, 1, keepdims=True), _thickness(quads)
    is_piece = tf.zeros_like(thickness, tf.bool)
    for word in words:
        edges, offsets = tf.roll(word, -1, 0) - word, middles - word
        inside = tf.reduce_all(edges[:, 0] * offsets[..., 1] >= edges[:, 1] * offsets[..., 0], 1)
        is_piece |= inside & (thickness >= THINNEST_PIECE * _thickness(word[None]))
    return is_piece


def _size(pixels: tf.Tensor) -> tf.Tensor:
    return tf.gather(tf.shape(pixels), [1, 0])


def _thickness(quads: tf.Tensor) -> tf.Tensor:
    return tf.reduce_min(side_lengths(quads), 1)
