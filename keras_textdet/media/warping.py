"""Resampling in the coordinates that labels use."""

from collections.abc import Sequence

import cv2
import numpy as np

from keras_textdet.arrays import Array

# OpenCV puts whole numbers at the centres of pixels; labels put them at the corners.
_TO_LABELS = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
_TO_OPENCV = np.linalg.inv(_TO_LABELS)


def warp(
    pixels: Array, matrix: Array, size: tuple[int, int], fill: Sequence[int] | None = (0,)
) -> Array:
    """The picture moved by a 3x3 homography onto a canvas of `size` (width, height).

    Beyond the picture lies `fill` or, for None, its nearest pixel.
    """
    matrix = _TO_OPENCV @ matrix @ _TO_LABELS
    border = cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT
    if matrix[2, :2].any():
        return cv2.warpPerspective(pixels, matrix, size, borderMode=border, borderValue=fill or 0)
    affine = matrix[:2] / matrix[2, 2]
    return cv2.warpAffine(pixels, affine, size, borderMode=border, borderValue=fill or 0)


def resize(pixels: Array, width: int, height: int) -> Array:
    """Halves, then interpolates: nearly as smooth as averaging by area, and much faster."""
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    if pixels.shape[:2] == (height, width):
        return pixels
    return cv2.resize(pixels, (width, height))
