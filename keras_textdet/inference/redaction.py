"""Which pixels to hide: all that detection reports, and whatever might be text at any scale."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from keras_textdet.arrays import Array, Maps, Pixels
from keras_textdet.contract import Runtime, Size
from keras_textdet.detections import Detections
from keras_textdet.geometry.polygons import grow, side_lengths
from keras_textdet.geometry.ribbons import thickness, widened
from keras_textdet.inference.passes import decode, text_scores
from keras_textdet.inference.scales import search
from keras_textdet.media.covering import Style, cover
from keras_textdet.media.drawing import fill
from keras_textdet.media.pictures import Picture
from keras_textdet.runtimes.tiling import run_tiled

# Passes make different false alarms, but all see a trace of real text. So a pass has two votes
# for what it is sure of, and one for what it suspects.
VOTES_NEEDED = 2
SUSPECTED_BOX = 0.6
SUSPECTED_CELL = 0.02
SUSPECTED_MARGIN = 2.0  # thicknesses round a detection, where a fainter word or letter may be
FAINTEST_SMALL_BOX = 0.3  # only the closest pass may see small text, and it costs little to cover
THICKEST_SMALL_BOX = 24  # pixels

BOX_MARGIN = 0.2  # of a box's thickness, for accents, tails and a box that falls short
LEAST_MARGIN = 2  # pixels
MOST_PIXELS_ENLARGED = 4.2e6

# In pixels as the network sees them.
CELL_REACH = 16
WIDEST_BREAK = 64  # in the trace of a long string, where the score can fall to nothing
THINNEST_DISTANT_TEXT = 24  # closer passes have seen anything thinner, and seen it better
SMALLEST_SIDE = 100


def redact(
    runtime: Runtime,
    picture: Picture,
    threshold: float,
    max_side: int | None,
    style: Style = "black",
) -> Pixels:
    return cover(picture.pixels, text_mask(runtime, picture, threshold, max_side), style)


def text_mask(runtime: Runtime, picture: Picture, threshold: float, max_side: int | None) -> Array:
    """True at each pixel that is, or might be, text. No pass is larger than `max_side`."""
    width, height = picture.size
    level, rotated = np.zeros((height, width), np.uint8), np.zeros((width, height), np.uint8)
    found = search(runtime, picture, threshold, max_side)
    fill(level, found.quads)
    _mark_boxes(level, found)
    level *= VOTES_NEEDED
    nearby = np.zeros_like(level)
    _mark_boxes(nearby, found, SUSPECTED_MARGIN)
    level += nearby

    for scale, is_close in _scales(picture.size, max_side):
        pixels = picture.resized(max(1, round(width * scale)), max(1, round(height * scale)))
        _add_votes(level, runtime, pixels, threshold, is_close)
        if scale <= 1:
            pixels = cv2.rotate(pixels, cv2.ROTATE_90_COUNTERCLOCKWISE)
            _add_votes(rotated, runtime, pixels, threshold, is_close)
    return cv2.add(level, cv2.rotate(rotated, cv2.ROTATE_90_CLOCKWISE)) >= VOTES_NEEDED


def _scales(size: Size, max_side: int | None) -> Iterator[tuple[float, bool]]:
    """Every scale, whatever the passes find, and whether it is among the closest."""
    if not max_side and math.prod(size) <= MOST_PIXELS_ENLARGED:
        yield 2, True
    scale = min(1, max_side / max(size)) if max_side else 1
    yield scale, True
    while max(size) * (scale := scale / 2) > SMALLEST_SIDE:
        yield scale, False


def _add_votes(
    votes: Array, runtime: Runtime, pixels: Pixels, threshold: float, is_close: bool
) -> None:
    maps, least = run_tiled(runtime, pixels), min(threshold, FAINTEST_SMALL_BOX)
    found = decode(maps, runtime.contract, least)
    thinnest = 0 if is_close else THINNEST_DISTANT_TEXT
    found = found[(found.scores >= least) & (side_lengths(found.quads).min(1) >= thinnest)]
    zoom = np.divide(votes.shape[::-1], pixels.shape[1::-1])
    found = found.moved(lambda points: points * zoom)
    is_sure = (found.scores >= threshold) | (side_lengths(found.quads).min(1) < THICKEST_SMALL_BOX)

    marks = np.zeros_like(votes)
    _mark_boxes(marks, found[is_sure])
    votes += marks
    _mark_boxes(marks, found[~is_sure & (found.scores >= SUSPECTED_BOX)])
    if is_close:
        _mark_cells(marks, maps, runtime.contract.stride, zoom)
    votes += marks


def _mark_boxes(mask: Array, found: Detections, margin: float = BOX_MARGIN) -> None:
    straight = found.quads
    if found.curves is not None:
        straight = straight[[curve is None for curve in found.curves]]
        for curve in found.curves:
            if curve is not None:
                fill(mask, [widened(curve, LEAST_MARGIN + margin * thickness(curve)), curve])
    fill(mask, grow(straight, LEAST_MARGIN + margin * side_lengths(straight).min(1)))


def _mark_cells(mask: Array, maps: Maps, stride: int, zoom: Array) -> None:
    """A hash or a lone sign may make no box, but it still leaves a trace in the score."""
    cells: Array = (text_scores(maps) > SUSPECTED_CELL).view(np.uint8)
    row = np.ones((1, WIDEST_BREAK // stride + 1), np.uint8)
    # Both ways, or a level pass and a rotated one would not agree on a break.
    cells = np.maximum(*(cv2.morphologyEx(cells, cv2.MORPH_CLOSE, each) for each in (row, row.T)))
    side = 2 * math.ceil(CELL_REACH / stride) + 1
    cells = cv2.dilate(cells, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))
    size = np.ceil(zoom * stride * cells.shape[::-1]).astype(int).tolist()
    spread = cv2.resize(cells, size, interpolation=cv2.INTER_NEAREST)
    mask |= spread[: mask.shape[0], : mask.shape[1]]
