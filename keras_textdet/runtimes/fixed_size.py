"""Any pixels through a model that takes one size only."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import cv2
import numpy as np

from keras_textdet.arrays import Maps, Pixels
from keras_textdet.runtimes.contract import SIDE_MULTIPLE, Runtime, Size

MOST_CONTEXT = 96  # pixels at a window's inner edges that its neighbour answers for
GREY = (114, 114, 114)


def size_of(shape: Sequence[Any]) -> Size | None:
    """The size in an input's NHWC shape, where a free side is a name, None or -1."""
    _, height, width, _ = shape
    return (width, height) if isinstance(width, int) and width > 0 else None


class FixedSize:
    """Pads what is smaller than `size`, and covers what is larger with overlapping windows."""

    def __init__(self, runtime: Runtime, size: Size) -> None:
        self._runtime, self.size, self.contract = runtime, size, runtime.contract

    def __call__(self, pixels: Pixels) -> Maps:
        stride = self.contract.stride
        rows, columns = (side // stride for side in pixels.shape[:2])
        maps: Maps = {}
        for window, corner, context in windows(pixels, self.size):
            (top, left), (skip_y, skip_x) = np.array([np.add(corner, context), context]) // stride
            for name, values in self._runtime(window).items():
                if name not in maps:
                    maps[name] = np.empty((rows, columns, values.shape[2]), np.float32)
                part = values[skip_y:, skip_x:][: rows - top, : columns - left]
                maps[name][top : top + part.shape[0], left : left + part.shape[1]] = part
        return maps


def windows(
    pixels: Pixels, size: Size
) -> Iterator[tuple[Pixels, tuple[int, int], tuple[int, int]]]:
    """Each with its top and left, and how many of its first rows and columns are only context."""
    width, height = size
    spans = _starts(pixels.shape[0], height), _starts(pixels.shape[1], width)
    for (top, skip_y), (left, skip_x) in product(*spans):
        part = pixels[top : top + height, left : left + width]
        below, right = height - part.shape[0], width - part.shape[1]
        window = cv2.copyMakeBorder(part, 0, below, 0, right, cv2.BORDER_CONSTANT, value=GREY)
        yield window, (top, left), (skip_y, skip_x)


def _starts(side: int, window: int) -> list[tuple[int, int]]:
    overlap = min(2 * MOST_CONTEXT, window // 2 // SIDE_MULTIPLE * SIDE_MULTIPLE)
    starts = range(0, max(side - overlap, 1), window - overlap)
    return [(start, overlap // 2 if start else 0) for start in starts]
