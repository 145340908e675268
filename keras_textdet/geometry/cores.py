"""The score map that every head shares: 1 on the core of each word, and 0 round it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from keras_textdet.arrays import Array, Maps, Polygon
from keras_textdet.geometry.polygons import axes, tilt, to_shapes

SHRINK = 0.3  # of a word's thickness, from every side, so that neighbours never touch
THINNEST_WORD = 5.0  # pixels; anything thinner is neither text nor background
TYPICAL_WORD_AREA = 1500.0  # pixels; larger words weigh less per cell
FILL_EXPONENT = 0.15


class Core(NamedTuple):
    """The cells that stand for one word. `visible` is the part of it inside the picture."""

    polygon: Polygon
    visible: Polygon
    cells: tuple[Array, Array]  # rows, columns
    centres: Array  # of the cells, as x and y in pixels


def draw_cores(
    polygons: Sequence[Polygon],
    ignored: Array,
    shape: tuple[int, int],
    stride: int,
    channels: dict[str, int],
) -> tuple[Maps, list[Core]]:
    """The score and the weights for a picture of `shape`, with blank maps for a head to fill in."""
    grid = (shape[0] // stride, shape[1] // stride)
    channels = channels | {"score": 1, "box_weight": 1}
    targets = {name: np.zeros((*grid, count), np.float32) for name, count in channels.items()}
    weight = targets["score_weight"] = np.ones((*grid, 1), np.float32)

    wholes = to_shapes(polygons)
    visibles = shapely.intersection(wholes, shapely.box(0, 0, shape[1], shape[0]))
    seen = np.flatnonzero(shapely.area(visibles) > 0).tolist()
    cores = []
    # Small words go last, so that they survive where labels overlap.
    for index in sorted(seen, key=lambda i: (not ignored[i], -visibles[i].area)):
        polygon, visible = polygons[index], visibles[index]
        angle = tilt(polygon)
        thickness = _thickness(visible, angle)
        if ignored[index] or thickness < max(THINNEST_WORD, _thickness(wholes[index], angle) / 2):
            weight[_cells(visible.buffer(stride / 2, 1), stride, grid)] = 0
            continue
        cells = _cells(visible.buffer(-float(margin(thickness, stride)), 1), stride, grid)
        if not len(cells[0]):
            weight[_cells(visible, stride, grid)] = 0
            continue
        balance = np.sqrt(TYPICAL_WORD_AREA / visible.area)
        weight[_cells(visible, stride, grid)] = np.clip(balance, 0.25, 1.5)
        targets["score"][cells] = 1
        targets["box_weight"][cells] = 1 / np.sqrt(len(cells[0]))
        cores.append(Core(polygon, shapely.get_coordinates(visible), cells, centres(cells, stride)))
    return targets, cores


def margin(thickness: Array | float, stride: int) -> Array:
    """How far a word is shrunk. A core thinner than a cell would fall between the rows."""
    return np.minimum(SHRINK * thickness, (thickness - stride) / 2)


def centres(cells: tuple[Array, Array], stride: int) -> Array:
    return (np.stack(cells[::-1], -1) + 0.5) * stride


def find_cores(score: Array, threshold: float) -> tuple[tuple[Array, Array], Array]:
    """Rows and columns of the cells above a threshold, and the number of each one's core."""
    mask = score > threshold
    cells = np.divmod(np.flatnonzero(mask), mask.shape[1])
    labels: Array = cv2.connectedComponents(mask.view(np.uint8))[1]
    return cells, labels[cells] - 1


def vote(groups: Array, values: Array, weights: Array) -> Array:
    """Each group's weighted mean."""
    return np.bincount(groups, values * weights) / np.bincount(groups, weights)


def box_scores(boxes: Array, confidence: Array, sizes: Array, stride: int) -> Array:
    """Each box's mean confidence, lowered where a few cells claim a large one: it is seldom right.

    `boxes` numbers the box of each cell, and `sizes` holds each box's width and height.
    """
    sizes = sizes.clip(1)
    core_cells = (sizes - 2 * SHRINK * sizes.min(1, keepdims=True)).prod(1) / stride**2
    filled = np.minimum(np.bincount(boxes) / core_cells, 1)
    return (vote(boxes, confidence, confidence) * filled**FILL_EXPONENT).astype(np.float32)


def no_boxes() -> tuple[Array, Array]:
    return np.empty((0, 4, 2), np.float32), np.empty(0, np.float32)


def _thickness(shape: shapely.Geometry, angle: float) -> float:
    """Area over length: a word's height, even when it is curved."""
    length = np.ptp(shapely.get_coordinates(shape) @ axes(angle).T, axis=0).max()
    return float(shape.area / length)


def _cells(shape: shapely.Geometry, stride: int, grid: tuple[int, ...]) -> tuple[Array, Array]:
    """Rows and columns of the cells whose centres a shape covers."""
    if shape.is_empty:
        return np.empty(0, int), np.empty(0, int)
    left, top, right, bottom = (max(int(bound // stride), 0) for bound in shape.bounds)
    rows, columns = np.mgrid[top : min(bottom + 1, grid[0]), left : min(right + 1, grid[1])]
    inside = shapely.intersects_xy(shape, (columns + 0.5) * stride, (rows + 0.5) * stride)
    return rows[inside], columns[inside]
