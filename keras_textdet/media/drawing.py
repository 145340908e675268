"""Pictures made from boxes: outlines, crops and redactions."""

import cv2
import numpy as np

from keras_textdet.arrays import Array, Pixels, Polygon, Quads
from keras_textdet.geometry.polygons import grow, rectangle, side_lengths
from keras_textdet.media.warping import warp

OUTLINE_COLOUR = (0, 230, 90)
COVER_MARGIN = 0.3  # of a box's thickness, for accents, tails and a box that falls short
UPRIGHT_ASPECT = 2.0
_SUBPIXEL_BITS = 3


def outline(pixels: Pixels, quads: Quads) -> Pixels:
    """A dark edge under the colour keeps the outline visible on any ground."""
    canvas, width = pixels.copy(), max(1, round(min(pixels.shape[:2]) / 450))
    quads = grow(quads, width)  # so that the outline hides none of the text
    for colour, thickness in (((0, 0, 0), width + 1), (OUTLINE_COLOUR, width)):
        cv2.polylines(
            canvas, _fixed_point(quads), True, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS
        )
    return canvas


def cover(pixels: Pixels, quads: Quads) -> Pixels:
    grown = grow(quads, 2 + COVER_MARGIN * side_lengths(quads).min(1))
    canvas = pixels.copy()
    for quad in _fixed_point(grown):  # one at a time: filled together, overlaps would cancel out
        cv2.fillPoly(canvas, [quad], (0, 0, 0), shift=_SUBPIXEL_BITS)
    return canvas


def straightened(pixels: Pixels, quad: Polygon) -> Pixels:
    """The inside of a quad as a level picture. An upright one is laid down, its top to the left."""
    width, height = (max(1, round(side)) for side in side_lengths(quad).tolist())
    if height >= UPRIGHT_ASPECT * width:
        quad, width, height = np.roll(quad, -1, 0), height, width
    # OpenCV cannot warp from more than 32,767 pixels a side, so it gets only the part it needs.
    left, top = np.maximum(quad.min(0) - 2, 0).astype(int)
    right, bottom = (quad.max(0) + 3).astype(int)
    corners = (quad - (left, top)).astype(np.float32)
    matrix = cv2.getPerspectiveTransform(corners, rectangle(0, 0, width, height))
    return warp(pixels[top:bottom, left:right], matrix, (width, height), fill=None)


def _fixed_point(quads: Quads) -> list[Array]:
    return list(np.rint((quads - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32))
