"""EAST's rotated-box head (Zhou et al. 2017): polygons to targets, and maps to quads.

A cell near the middle of a word gives its distances to the top, right, bottom and left of the
word's box, as logarithms of pixels so that int8 keeps their relative precision, and the box's
clockwise angle in radians.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from keras_textdet.arrays import Array, Maps, Polygon, Quads
from keras_textdet.geometry.polygons import axes, tilt, to_shapes

SHRINK = 0.3  # of a word's thickness, from every side, so that neighbours never touch
THINNEST_WORD = 5.0  # pixels; anything thinner is neither text nor background
TYPICAL_WORD_AREA = 1500.0  # pixels; larger words weigh less per cell
FILL_EXPONENT = 0.15


def encode(
    polygons: Sequence[Polygon], ignored: Array, shape: tuple[int, int], stride: int
) -> Maps:
    """Targets for a picture of `shape` (height, width). Words are cut off at its edges."""
    grid = (shape[0] // stride, shape[1] // stride)
    channels = {"score": 1, "distances": 4, "angle": 1, "box_weight": 1}
    targets = {name: np.zeros((*grid, count), np.float32) for name, count in channels.items()}
    targets["score_weight"] = np.ones((*grid, 1), np.float32)

    wholes = to_shapes(polygons)
    visibles = shapely.intersection(wholes, shapely.box(0, 0, shape[1], shape[0]))
    seen = np.flatnonzero(shapely.area(visibles) > 0).tolist()
    # Small words go last, so that they survive where labels overlap.
    for index in sorted(seen, key=lambda i: (not ignored[i], -visibles[i].area)):
        whole, visible = wholes[index], visibles[index]
        angle = tilt(polygons[index])
        thickness = _thickness(visible, angle)
        if ignored[index] or thickness < max(THINNEST_WORD, 0.5 * _thickness(whole, angle)):
            targets["score_weight"][_cells(visible.buffer(stride / 2, 1), stride, grid)] = 0
        else:
            _draw_word(targets, visible, angle, thickness, stride)
    return targets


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


def _draw_word(
    targets: Maps, shape: shapely.Geometry, angle: float, thickness: float, stride: int
) -> None:
    grid = targets["score"].shape[:2]
    # A core thinner than a cell would fall between the rows.
    core = shape.buffer(-min(SHRINK * thickness, (thickness - stride) / 2), 1)
    cells = _cells(core, stride, grid)
    if not len(cells[0]):
        targets["score_weight"][_cells(shape, stride, grid)] = 0
        return
    weight = np.sqrt(TYPICAL_WORD_AREA / shape.area)
    targets["score_weight"][_cells(shape, stride, grid)] = np.clip(weight, 0.25, 1.5)

    to_box_frame = axes(angle).T
    outline = shapely.get_coordinates(shape) @ to_box_frame
    centres = (np.stack(cells[::-1], -1) + 0.5) * stride @ to_box_frame
    (left, top), (right, bottom) = (centres - outline.min(0)).T, (outline.max(0) - centres).T
    targets["score"][cells] = 1
    targets["distances"][cells] = np.log(np.stack([top, right, bottom, left], -1).clip(0.5))
    targets["angle"][cells] = angle
    targets["box_weight"][cells] = 1 / np.sqrt(len(centres))


def decode(maps: Maps, stride: int, core_threshold: float) -> tuple[Quads, Array]:
    """Quads and scores: the cells of each connected core vote for one box."""
    score = maps["score"][..., 0]
    mask = score > core_threshold
    cells = np.flatnonzero(mask)
    if not len(cells):
        return np.empty((0, 4, 2), np.float32), np.empty(0, np.float32)
    rows, columns = np.divmod(cells, mask.shape[1])
    labels: Array = cv2.connectedComponents(mask.view(np.uint8))[1]
    word, confidence = labels[rows, columns] - 1, score[rows, columns]

    def vote(values: Array, weights: Array) -> Array:
        return np.bincount(word, values * weights) / np.bincount(word, weights)

    # Angles a right angle apart describe one box with its sides renamed, so average modulo that.
    cell_angle = maps["angle"][rows, columns, 0]
    sine, cosine = (vote(part(4 * cell_angle), confidence) for part in (np.sin, np.cos))
    angle = np.arctan2(sine, cosine) / 4
    turns = np.rint((cell_angle - angle[word]) / (np.pi / 2)).astype(int)
    distances = np.exp(maps["distances"][rows, columns, (np.arange(4)[:, None] - turns) & 3])

    frame = axes(angle)
    x, y = (columns + 0.5) * stride, (rows + 0.5) * stride
    cos, sin = frame[word, 0].T
    along, across = x * cos + y * sin, y * cos - x * sin
    edges = across - distances[0], along + distances[1], across + distances[2], along - distances[3]
    # A cell knows its nearer edges best, which keeps long words whole.
    top, right, bottom, left = map(vote, edges, confidence / (distances + stride) ** 2)
    corners = np.stack([left, top, right, top, right, bottom, left, bottom], -1).reshape(-1, 4, 2)

    # A few cells that claim a large box are seldom right.
    sides = np.stack([right - left, bottom - top]).clip(1)
    core_cells = (sides - 2 * SHRINK * sides.min(0)).prod(0) / stride**2
    filled = np.minimum(np.bincount(word) / core_cells, 1)
    scores = vote(confidence, confidence) * filled**FILL_EXPONENT
    return (corners @ frame).astype(np.float32), scores.astype(np.float32)
