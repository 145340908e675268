"""Where a picture has changed, and a runtime that runs the network only there."""

from collections import Counter
from typing import NamedTuple

import cv2
import numpy as np

from keras_textdet.arrays import Array, Maps, Pixels
from keras_textdet.contract import SIDE_MULTIPLE, Runtime
from keras_textdet.media.warping import resize
from keras_textdet.runtimes.tiling import CONTEXT

SHRINK = 4  # pixels are compared in blocks of this side, whose mean has little noise
# The difference that counts in nine blocks, or twice it in one. It rises with the noise.
LEAST_CHANGE, MOST_NOISE = 4, 12
REACH = 64  # pixels around a change within which the network's answer changes too
MOST_SHARE = 0.6  # of the picture; if windows need more, it is run whole
SIDE_STEP = 128  # windows come in few sizes, since a runtime is slow to change shape

Area = tuple[slice, slice]  # rows and columns


class Window(NamedTuple):
    """`changed` is the part to answer for, and `seen` adds the context that this needs."""

    changed: Area
    seen: Area

    def parts(self, stride: int = 1) -> tuple[Area, Area]:
        """The changed cells of a map: in one of the whole picture, and in one of what is seen."""
        (top, bottom), (left, right) = ((s.start // stride, s.stop // stride) for s in self.changed)
        y, x = (span.start // stride for span in self.seen)
        return np.s_[top:bottom, left:right], np.s_[top - y : bottom - y, left - x : right - x]

    @property
    def area(self) -> int:
        rows, columns = self.seen
        return (rows.stop - rows.start) * (columns.stop - columns.start)


def thumbnail(pixels: Pixels) -> Pixels:
    return resize(pixels, max(1, pixels.shape[1] // SHRINK), max(1, pixels.shape[0] // SHRINK))


def whole(pixels: Pixels) -> Window:
    everything = np.s_[0 : pixels.shape[0], 0 : pixels.shape[1]]
    return Window(everything, everything)


def changed_windows(old: Pixels | None, new: Pixels, pixels: Pixels) -> list[Window]:
    """Windows on the `pixels` whose thumbnail is `new`, around all that differs from `old`."""
    if old is None or old.shape != new.shape:
        return [whole(pixels)]
    difference = cv2.absdiff(old, new)
    noise = min(LEAST_CHANGE + 2 * sum(cv2.mean(difference)), MOST_NOISE)
    changed = _above(difference, 2 * noise) | _above(cv2.blur(difference, (3, 3)), noise)
    if not changed.any():
        return []
    cells = any_in_cells(changed, SIDE_MULTIPLE // SHRINK)
    cells = cv2.dilate(cells, np.ones((2 * REACH // SIDE_MULTIPLE + 1,) * 2, np.uint8))
    windows = []
    for left, top, width, height, _ in cv2.connectedComponentsWithStats(cells)[2][1:].tolist():
        rows, columns = _spans(top, height, pixels.shape[0]), _spans(left, width, pixels.shape[1])
        windows.append(Window((rows[0], columns[0]), (rows[1], columns[1])))
    is_most = sum(window.area for window in windows) > MOST_SHARE * whole(pixels).area
    return [whole(pixels)] if is_most else windows


def _above(differences: Pixels, level: float) -> Array:
    return cv2.bitwise_not(cv2.inRange(differences, np.zeros(3), level * np.ones(3)))


def any_in_cells(mask: Array, side: int) -> Array:
    """With a row and a column to spare, for the pixels that a thumbnail rounds away."""
    rows, columns = (length // side + 1 for length in mask.shape)
    mask = np.pad(mask, ((0, rows * side - mask.shape[0]), (0, columns * side - mask.shape[1])))
    return mask.reshape(rows, side, -1).max(1).reshape(rows, columns, side).max(2)


def _spans(first_cell: int, cells: int, side: int) -> tuple[slice, slice]:
    start, stop = first_cell * SIDE_MULTIPLE, min((first_cell + cells) * SIDE_MULTIPLE, side)
    first, last = max(0, start - CONTEXT), min(stop + CONTEXT, side)
    return slice(start, stop), slice(first, min(last + (first - last) % SIDE_STEP, side))


class Remembering:
    """A runtime for one frame, which takes the maps of the `earlier` frame where nothing changed.

    It takes them over, so each may be the `earlier` of only one other.
    """

    def __init__(self, runtime: Runtime, earlier: "Remembering | None" = None) -> None:
        self._runtime, self.contract = runtime, runtime.contract
        # Through a model of a fixed size, a window would cost as much as the whole.
        self._earlier = earlier._passes if earlier and not getattr(runtime, "size", None) else {}
        self._passes: dict[tuple[tuple[int, ...], int], tuple[Pixels, Maps]] = {}
        self._counts: Counter[tuple[int, ...]] = Counter()

    def __call__(self, pixels: Pixels) -> Maps:
        self._counts[pixels.shape] += 1
        key, new = (pixels.shape, self._counts[pixels.shape]), thumbnail(pixels)
        old, maps = self._earlier.pop(key, (None, {}))
        windows = changed_windows(old, new, pixels)
        if old is None or windows == [whole(pixels)]:
            old, maps = new, self._runtime(pixels)
        else:  # the rest keeps its old pixels too, so that a slow fade adds up to a change
            for window in windows:
                place, part = window.parts(self.contract.stride)
                for name, values in self._runtime(pixels[window.seen].copy()).items():
                    maps[name][place] = values[part]
                place, _ = window.parts(SHRINK)
                old[place] = new[place]
        self._passes[key] = old, maps
        return maps
