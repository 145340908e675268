"""Painting over what a mask says to hide."""

from typing import Literal, get_args

import cv2
import numpy as np

from keras_textdet.arrays import Array, Pixels

Style = Literal["black", "blur"]

SOFTNESS = 0.012  # the width of a blurred edge, as a share of the picture's shorter side


def cover(pixels: Pixels, mask: Array, style: Style = "black") -> Pixels:
    """A copy in which nothing is left of the pixels under the mask but, for `blur`, their mean."""
    if style not in get_args(Style):
        raise ValueError(f"style must be 'black' or 'blur'; received {style!r}")
    hidden = mask.astype(bool, copy=False).view(np.uint8)
    if style == "black":
        return cv2.copyTo(pixels, 1 - hidden)
    return _softened(_filled_with_means(pixels, hidden), hidden)


def _filled_with_means(pixels: Pixels, hidden: Array) -> Pixels:
    """A blur of the text itself could be undone, so each region first becomes one colour."""
    count, regions = cv2.connectedComponents(hidden)
    inside = np.flatnonzero(hidden)
    region, filled = regions.ravel()[inside].astype(int) - 1, pixels.copy()
    areas = np.bincount(region, minlength=count - 1)
    for channel in filled.reshape(-1, 3).T:
        channel[inside] = np.rint(np.bincount(region, channel[inside]) / areas)[region]
    return filled


def _softened(filled: Pixels, hidden: Array) -> Pixels:
    kernel = (2 * round(SOFTNESS * min(hidden.shape) / 2) + 3,) * 2
    share = np.minimum(2 * cv2.blur(hidden.astype(np.float32), kernel), 1)
    return cv2.blendLinear(cv2.blur(filled, kernel), filled, share, 1 - share)
