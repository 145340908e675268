"""Polygons drawn on pictures."""

import colorsys
from collections.abc import Sequence

import cv2
import numpy as np

from keras_textdet.arrays import Array, Pixels, Polygon, Quads
from keras_textdet.geometry.ribbons import widened

OUTLINE_COLOUR = (0, 230, 90)
_SUBPIXEL_BITS = 3


def outline(
    pixels: Pixels, polygons: Sequence[Polygon] | Quads, ids: Array | None = None
) -> Pixels:
    """A dark edge under the colour keeps an outline visible on any ground. `ids` pick colours."""
    canvas, width = pixels.copy(), max(1, round(min(pixels.shape[:2]) / 450))
    rings = [_fixed_point(widened(polygon, width)) for polygon in polygons]  # clear of the text
    cv2.polylines(canvas, rings, True, (0, 0, 0), width + 1, cv2.LINE_AA, _SUBPIXEL_BITS)
    for index, ring in enumerate(rings):
        colour = OUTLINE_COLOUR if ids is None else _colour_of(ids[index])
        cv2.polylines(canvas, [ring], True, colour, width, cv2.LINE_AA, _SUBPIXEL_BITS)
    return canvas


def _colour_of(number: int) -> list[float]:
    """Steps of the golden angle keep the hues of near numbers far apart."""
    return [255 * part for part in colorsys.hsv_to_rgb(0.4 + 0.382 * number, 0.85, 1)]


def fill(mask: Array, polygons: Sequence[Polygon] | Quads) -> None:
    """Sets the inside of each to 1. Filled all at once, their overlaps would cancel out."""
    for polygon in polygons:
        cv2.fillPoly(mask, [_fixed_point(polygon)], 1, shift=_SUBPIXEL_BITS)


def _fixed_point(polygon: Polygon) -> Array:
    return np.rint((polygon - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
