"""Hiding a picture's text."""

import numpy as np

from keras_textdet.arrays import Array, Pixels
from keras_textdet.contract import Runtime
from keras_textdet.geometry.polygons import grow, side_lengths
from keras_textdet.inference.scales import search
from keras_textdet.media.covering import Style, cover
from keras_textdet.media.drawing import fill
from keras_textdet.media.pictures import Picture

REDACTION_THRESHOLD = 0.15
COVER_MARGIN = 0.3  # of a box's thickness, for accents, tails and a box that falls short


def redact(
    runtime: Runtime,
    picture: Picture,
    threshold: float,
    max_side: int | None,
    style: Style = "black",
) -> Pixels:
    return cover(picture.pixels, text_mask(runtime, picture, threshold, max_side), style)


def text_mask(runtime: Runtime, picture: Picture, threshold: float, max_side: int | None) -> Array:
    """True at each of the picture's pixels that is, or might be, text."""
    mask = np.zeros(picture.size[::-1], np.uint8)
    for least in (threshold, min(threshold, REDACTION_THRESHOLD)):
        quads = search(runtime, picture, least, max_side).quads
        fill(mask, grow(quads, 2 + COVER_MARGIN * side_lengths(quads).min(1)))
    return mask.view(bool)
