"""Maps for pixels of any shape: in bounded memory, or through a model that takes one size only.

Tiles are joined as maps, before any box is made, so a seam can neither cut nor double a word.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import cv2
import numpy as np

from keras_textdet.arrays import Maps, Pixels
from keras_textdet.contract import SIDE_MULTIPLE, Runtime, Size

LARGEST_TILE = 1536
CONTEXT = 96  # pixels at a tile's inner edges that are seen, but answered for by its neighbour
PADDING_COLOUR = (114, 114, 114)


class Tile(NamedTuple):
    """`corner` is its top and left. `context` counts the first rows and columns to leave out."""

    pixels: Pixels
    corner: tuple[int, int]
    context: tuple[int, int]


class FixedSize:
    """Pads what is smaller than `size`, and covers what is larger with overlapping windows."""

    def __init__(self, runtime: Runtime, size: Size) -> None:
        self._runtime, self.size, self.contract = runtime, size, runtime.contract

    def __call__(self, pixels: Pixels) -> Maps:
        return _joined(self._runtime, pixels, tiles(pixels, self.size))


def size_of(shape: Sequence[Any]) -> Size | None:
    """The size in an input's NHWC shape, where a free side is a name, None or -1."""
    _, height, width, _ = shape
    return (width, height) if isinstance(width, int) and width > 0 else None


def run_tiled(runtime: Runtime, pixels: Pixels) -> Maps:
    """Maps whose cells cover the pixels, and none of the padding."""
    if max(pixels.shape) > LARGEST_TILE:
        return _joined(runtime, pixels, tiles(pixels))
    rows, columns = _cells(runtime, pixels)
    return {name: maps[:rows, :columns] for name, maps in runtime(padded(pixels)).items()}


def tiles(pixels: Pixels, size: Size | None = None) -> Iterator[Tile]:
    """Overlapping tiles of `size` or, without one, as few and as small as will do.

    All are padded to the size of the first, since a runtime is slow to change shape.
    """
    spans = map(_spans, pixels.shape[:2], size[::-1] if size else (None, None))
    for (ys, skip_y), (xs, skip_x) in product(*spans):
        tile = padded(pixels[ys, xs], size)
        size = tile.shape[1], tile.shape[0]
        yield Tile(tile, (ys.start, xs.start), (skip_y, skip_x))


def padded(pixels: Pixels, size: Size | None = None) -> Pixels:
    """To `size`, or else to the next multiple that a model takes."""
    sides = np.array(pixels.shape[1::-1])
    right, below = (size - sides if size else -sides % SIDE_MULTIPLE).tolist()
    if not (right or below):
        return np.ascontiguousarray(pixels)
    return cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_CONSTANT, value=PADDING_COLOUR)


def _spans(side: int, window: int | None) -> Iterator[tuple[slice, int]]:
    """Overlapping spans that cover a side, each with how much of its start is only context."""
    overlap = 2 * CONTEXT
    if window:
        overlap = min(overlap, window // 2 // SIDE_MULTIPLE * SIDE_MULTIPLE)
    rest = max(side - overlap, 1)
    count = math.ceil(rest / ((window or LARGEST_TILE) - overlap))
    step = window - overlap if window else SIDE_MULTIPLE * math.ceil(rest / count / SIDE_MULTIPLE)
    for index in range(count):
        yield slice(index * step, (index + 1) * step + overlap), overlap // 2 if index else 0


def _cells(runtime: Runtime, pixels: Pixels) -> list[int]:
    return [math.ceil(side / runtime.contract.stride) for side in pixels.shape[:2]]


def _joined(runtime: Runtime, pixels: Pixels, parts: Iterator[Tile]) -> Maps:
    (rows, columns), stride = _cells(runtime, pixels), runtime.contract.stride
    maps: Maps = {}
    for tile in parts:
        top, left = np.add(tile.corner, tile.context) // stride
        skip_y, skip_x = np.floor_divide(tile.context, stride)
        for name, values in runtime(tile.pixels).items():
            if name not in maps:
                maps[name] = np.empty((rows, columns, values.shape[2]), np.float32)
            part = values[skip_y:, skip_x:][: rows - top, : columns - left]
            maps[name][top : top + part.shape[0], left : left + part.shape[1]] = part
    return maps
