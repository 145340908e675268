"""Text cut out of a picture, level and unbent."""

import cv2
import numpy as np

from keras_textdet.arrays import Array, Pixels, Polygon
from keras_textdet.geometry.polygons import rectangle, side_lengths
from keras_textdet.geometry.ribbons import rungs, thickness, widened
from keras_textdet.media.warping import warp

MARGIN = 0.15  # of the text's thickness, on every side
WIDEST_MARGIN = 3  # any more was surely meant as pixels
UPRIGHT_ASPECT = 2.0  # where no angle is known, a box so much taller than wide reads downwards


def crop(pixels: Pixels, ribbon: Polygon, margin: float) -> Pixels:
    """The inside of a ribbon, with its first letter at the left."""
    ribbon = np.asarray(ribbon, np.float32)
    ribbon = widened(ribbon, margin * thickness(ribbon))
    # OpenCV cannot warp from more than 32,767 pixels a side, so it gets only the part it needs.
    left, top = (ribbon.min(0) - 2).clip(0, np.subtract(pixels.shape[1::-1], 1)).astype(int)
    right, bottom = (ribbon.max(0) + 3).clip(1).astype(int)
    cut = _levelled if len(ribbon) == 4 else _unbent
    return cut(pixels[top:bottom, left:right], (ribbon - (left, top)).astype(np.float32))


def _levelled(pixels: Pixels, quad: Polygon) -> Pixels:
    width, height = (max(1, round(side)) for side in side_lengths(quad).tolist())
    matrix = cv2.getPerspectiveTransform(quad, rectangle(0, 0, width, height))
    return warp(pixels, matrix, (width, height), fill=None)


def _unbent(pixels: Pixels, ribbon: Polygon) -> Pixels:
    """Each column of the crop is a cut across the ribbon, at even steps along its middle."""
    pairs = rungs(ribbon)
    distances = np.append(0, np.linalg.norm(np.diff(pairs.mean(1), axis=0), axis=1).cumsum())
    along, down = distances[-1] * _shares(distances[-1]), _shares(thickness(ribbon))[:, None]
    top_x, top_y, bottom_x, bottom_y = (
        np.interp(along, distances, values) - 0.5 for values in pairs.reshape(-1, 4).T
    )
    x, y = top_x + down * (bottom_x - top_x), top_y + down * (bottom_y - top_y)
    x, y = x.astype(np.float32), y.astype(np.float32)
    return cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _shares(length: float) -> Array:
    """How far along a side the centre of each of its pixels lies."""
    count = max(1, round(length))
    return (np.arange(count) + 0.5) / count
