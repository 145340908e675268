"""Maps for pixels of any shape, in bounded memory.

Tiles are joined as maps, before any box is made, so a seam can neither cut nor double a word.
"""

import math
from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from keras_textdet.arrays import Maps, Pixels
from keras_textdet.runtimes.contract import SIDE_MULTIPLE, Runtime

LARGEST_TILE = 1536
CONTEXT = 96  # pixels at a tile's inner edges that are seen, but answered for by its neighbour
PADDING_COLOUR = (114, 114, 114)


def pad_to_multiple(pixels: Pixels) -> Pixels:
    below, right = (-side % SIDE_MULTIPLE for side in pixels.shape[:2])
    return cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_CONSTANT, value=PADDING_COLOUR)


def run_tiled(runtime: Runtime, pixels: Pixels) -> Maps:
    """Maps whose cells cover the pixels, and none of the padding."""
    stride = runtime.contract.stride
    rows, columns = (math.ceil(side / stride) for side in pixels.shape[:2])
    if max(pixels.shape) <= LARGEST_TILE:
        return {name: m[:rows, :columns] for name, m in runtime(pad_to_multiple(pixels)).items()}
    maps: Maps = {}
    for (ys, skip_y), (xs, skip_x) in product(*map(_spans, pixels.shape[:2])):
        top, left = (ys.start + skip_y) // stride, (xs.start + skip_x) // stride
        for name, tile in runtime(pad_to_multiple(pixels[ys, xs])).items():
            if name not in maps:
                maps[name] = np.empty((rows, columns, tile.shape[2]), np.float32)
            part = tile[skip_y // stride :, skip_x // stride :][: rows - top, : columns - left]
            maps[name][top : top + part.shape[0], left : left + part.shape[1]] = part
    return maps


def _spans(side: int) -> Iterator[tuple[slice, int]]:
    """Overlapping spans that cover a side, each with how much of its start is only context."""
    overlap = 2 * CONTEXT
    count = max(1, math.ceil((side - overlap) / (LARGEST_TILE - overlap)))
    step = SIDE_MULTIPLE * math.ceil((side - overlap) / count / SIDE_MULTIPLE)
    for index in range(count):
        yield slice(index * step, (index + 1) * step + overlap), CONTEXT if index else 0
