"""Text cut out of a picture, level and unbent."""

import cv2
import numpy as np

from keras_textdet.arrays import Pixels, Polygon
from keras_textdet.geometry.polygons import rectangle, side_lengths
from keras_textdet.geometry.ribbons import rungs, thickness, widened
from keras_textdet.media.warping import warp

MARGIN = 0.2  # of the text's thickness, on every side
WIDEST_MARGIN = 3  # any more was surely meant as pixels
UPRIGHT_ASPECT = 2.0  # where no angle is known, a box so much taller than wide reads downwards


def crop(pixels: Pixels, ribbon: Polygon, margin: float) -> Pixels:
    """The inside of a ribbon, with its first letter at the left. A bent one goes piece by piece."""
    ribbon = np.asarray(ribbon, np.float32)
    pairs = rungs(widened(ribbon, margin * thickness(ribbon)))
    pieces = np.stack([pairs[:-1, 0], pairs[1:, 0], pairs[1:, 1], pairs[:-1, 1]], 1)
    lengths, heights = side_lengths(pieces).T
    widths = np.diff(lengths.cumsum().round().clip(1).astype(int), prepend=0).tolist()
    height = max(1, round(float(heights.mean())))
    return np.hstack(
        [
            _levelled(pixels, piece, width, height)
            for piece, width in zip(pieces, widths, strict=True)
            if width
        ]
    )


def _levelled(pixels: Pixels, quad: Polygon, width: int, height: int) -> Pixels:
    # OpenCV cannot warp from more than 32,767 pixels a side, so it gets only the part it needs.
    left, top = (quad.min(0) - 2).clip(0, np.subtract(pixels.shape[1::-1], 1)).astype(int)
    right, bottom = (quad.max(0) + 3).clip(1).astype(int)
    corners = (quad - (left, top)).astype(np.float32)
    matrix = cv2.getPerspectiveTransform(corners, rectangle(0, 0, width, height))
    return warp(pixels[top:bottom, left:right], matrix, (width, height), fill=None)
