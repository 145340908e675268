"""A closer pass only where it pays: small and doubtful text, packed into one picture."""

from dataclasses import replace

import cv2
import numpy as np
import shapely

from keras_textdet.arrays import Array, Pixels
from keras_textdet.contract import Runtime
from keras_textdet.detections import Detections
from keras_textdet.geometry.polygons import overlapping_pairs, to_shapes
from keras_textdet.heads.cores import label_cores
from keras_textdet.inference.passes import Pass, merged, run_pass, with_page_support
from keras_textdet.media.pictures import Picture
from keras_textdet.media.warping import warp
from keras_textdet.runtimes.tiling import PADDING_COLOUR

# Sizes are in pixels of the pass that gave the hints.
HINT_SCORE = 0.3
SURE_SCORE = 0.85
THINNEST_SURE = 12  # any thinner, and even a sure word's edges are poorly placed
THICKEST_HINT = 36
CONTEXT = 20

CLOSEST_SCALE = 2.0
MOST_FRAMES = 4.5  # in a mosaic
SIDE_STEP = 64  # a mosaic comes in few sizes, since a runtime is slow to change shape
GUTTER = 8


def with_closer_details(runtime: Runtime, picture: Picture, threshold: float, seen: Pass) -> Pass:
    """The pass, with what it was unsure of found again at twice its scale."""
    scale = min(2 * seen.scale, CLOSEST_SCALE)
    if scale < 1.3 * seen.scale:
        return seen
    stride = runtime.contract.stride
    cells, is_sure = _doubts(seen, stride)
    # Each is a left, top, width and height, in the picture as the closer pass sees it.
    tiles = (_rectangles(cells, CONTEXT // stride) * stride * scale / seen.scale).astype(int)
    if not 0 < tiles[:, 2:].prod(1).sum() <= MOST_FRAMES * np.prod(runtime.contract.frame):
        return seen
    places, size = _packed(tiles[:, 2:])
    mosaic = Picture(_pasted(picture, scale, tiles, places, size))
    found = _in_picture(run_pass(runtime, mosaic, threshold, 1).found, tiles, places)
    found = found.moved(lambda points: (points / scale).clip(0, picture.size))
    sure = seen.found[is_sure]
    return replace(seen, found=merged(sure, found[_is_clear_of(found, sure)]))


def _doubts(seen: Pass, stride: int) -> tuple[Array, Array]:
    """The cells to see again, and which words need not be. A line goes or stays as a whole."""
    hints, labels = label_cores(seen.cell_scores, HINT_SCORE)
    hint = labels[hints]
    count = hint.max(initial=0) + 1
    # A curved word's centre lies off its core, so it is placed by a point on its middle line.
    middles = seen.found.quads.mean(1)
    for index, curve in enumerate(() if seen.found.curves is None else seen.found.curves):
        if curve is not None:
            middles[index] = (curve[len(curve) // 4] + curve[-1 - len(curve) // 4]) / 2
    columns, rows = (middles * seen.scale // stride).astype(int).T
    owners = labels[rows.clip(0, len(labels) - 1), columns.clip(0, labels.shape[1] - 1)]

    words = np.bincount(owners, minlength=count)
    score, thickness = (
        np.bincount(owners, values, count) / words.clip(1)
        for values in (with_page_support(seen.found).scores, seen.thicknesses)
    )
    extents = np.minimum(*(_extents(hint, places, count) for places in hints))
    thickness = np.where(words, thickness, extents * stride)  # a hint has no box
    is_wanted = (thickness < THICKEST_HINT) & ((score < SURE_SCORE) | (thickness < THINNEST_SURE))
    is_wanted[0] = False
    cells = np.zeros(labels.shape, np.uint8)
    cells[hints] = is_wanted[hint]
    return cells, ~is_wanted[owners]


def _extents(groups: Array, places: Array, count: int) -> Array:
    """How many rows or columns each group spans. OpenCV's statistics would read every cell."""
    first, last = np.full(count, places.max(initial=0)), np.zeros(count, places.dtype)
    np.minimum.at(first, groups, places)
    np.maximum.at(last, groups, places)
    return last - first + 1


def _rectangles(cells: Array, margin: int) -> Array:
    """The fewest rectangles that hold the cells and a margin round them, and do not touch."""
    cells = cv2.dilate(cells, np.ones((2 * margin + 1,) * 2, np.uint8))
    while True:
        outlines, _ = cv2.findContours(cells, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        rectangles = np.reshape([cv2.boundingRect(outline) for outline in outlines], (-1, 4))
        if all(len(outline) <= 4 for outline in outlines):
            return rectangles
        for left, top, width, height in rectangles.tolist():
            cells[top : top + height, left : left + width] = 1


def _packed(sizes: Array) -> tuple[Array, tuple[int, int]]:
    """Each tile's corner on shelves, from the tallest, and the size of the whole."""
    sizes = sizes + GUTTER
    width = int(max(sizes[:, 0].max(), 1.2 * np.sqrt(sizes.prod(1).sum())))
    width += -width % SIDE_STEP
    places, height = np.zeros_like(sizes), 0
    shelves: list[list[int]] = []  # where the next tile on each would go
    for index in np.argsort(-sizes[:, 1], kind="stable").tolist():
        across, down = sizes[index].tolist()
        shelf = next((shelf for shelf in shelves if shelf[0] + across <= width), None)
        if shelf is None:
            shelves.append(shelf := [0, height])
            height += down
        places[index] = shelf
        shelf[0] += across
    return places, (width, height + -height % SIDE_STEP)


def _pasted(
    picture: Picture, scale: float, tiles: Array, places: Array, size: tuple[int, int]
) -> Pixels:
    sides = [max(1, round(side * min(scale, 1))) for side in picture.size]
    source, zoom = picture.resized(*sides), scale * np.divide(picture.size, sides)
    mosaic = np.empty((*size[::-1], 3), np.uint8)
    mosaic[:] = PADDING_COLOUR[0]
    for (left, top, width, height), (x, y) in zip(tiles.tolist(), places.tolist(), strict=True):
        matrix = np.array([[zoom[0], 0, -left], [0, zoom[1], -top], [0, 0, 1]])
        mosaic[y : y + height, x : x + width] = warp(source, matrix, (width, height), None)
    return mosaic


def _in_picture(found: Detections, tiles: Array, places: Array) -> Detections:
    """Each box moved back with the tile that it lies on. A line never spans two tiles."""
    boxes = shapely.box(*places.T, *(places + tiles[:, 2:]).T)
    index, tile = shapely.STRtree(boxes).query(shapely.points(found.quads.mean(1)))
    found, shifts = found[index], (tiles[:, :2] - places)[tile].astype(np.float32)
    changes = {"quads": found.quads + shifts[:, None]}
    if found.curves is not None:
        pairs = zip(found.curves, shifts, strict=True)
        changes["curves"] = [None if curve is None else curve + shift for curve, shift in pairs]
    if found.line_ids is not None:
        changes["line_ids"] = found.line_ids * len(tiles) + tile
    return replace(found, **changes)


def _is_clear_of(found: Detections, others: Detections) -> Array:
    """Which boxes are more than a tile's glimpse of a neighbour."""
    shapes = to_shapes(found.polygons)
    index, _, shared = overlapping_pairs(shapes, to_shapes(others.polygons))
    return np.asarray(np.bincount(index, shared, len(found)) < 0.5 * shapely.area(shapes))
