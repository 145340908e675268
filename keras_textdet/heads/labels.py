"""A picture's labels, and the score map that every head learns from them."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from keras_textdet.arrays import Array, Maps, Polygon
from keras_textdet.geometry.polygons import axes, tilt, to_shapes
from keras_textdet.heads.cores import centres, margin

THINNEST_WORD = 5.0  # pixels; anything thinner is neither text nor background
TYPICAL_WORD_AREA = 1500.0  # pixels; larger words weigh less per cell


class Core(NamedTuple):
    """The cells that stand for one word. `visible` is the part of it inside the picture."""

    polygon: Polygon
    visible: Polygon
    cells: tuple[Array, Array]  # rows, columns
    centres: Array  # of the cells, as x and y in pixels


class Labels:
    """The text in a picture of `shape` (height, width). Its cores are drawn once for all heads.

    A polygon that is `directed` is a ribbon. `lines` go with words, for a head that learns both.
    """

    def __init__(
        self,
        polygons: Sequence[Polygon],
        ignored: Array,
        shape: tuple[int, int],
        stride: int,
        directed: Array | None = None,
        lines: "Labels | None" = None,
    ) -> None:
        self.polygons, self.ignored, self.shape, self.stride = polygons, ignored, shape, stride
        self.directed = np.zeros(len(polygons), bool) if directed is None else directed
        self.lines = lines

    @cached_property
    def _drawn(self) -> tuple[Maps, list[Core]]:
        return _draw_cores(self.polygons, self.ignored, self.shape, self.stride)

    @property
    def cores(self) -> list[Core]:
        return self._drawn[1]

    def targets(self, channels: dict[str, int]) -> Maps:
        """The score and the weights, with blank maps for a head to fill in."""
        scores = self._drawn[0]
        grid = scores["score"].shape[:2]
        blank = {name: np.zeros((*grid, count), np.float32) for name, count in channels.items()}
        return scores | blank


def _draw_cores(
    polygons: Sequence[Polygon], ignored: Array, shape: tuple[int, int], stride: int
) -> tuple[Maps, list[Core]]:
    grid = (shape[0] // stride, shape[1] // stride)
    targets = {name: np.zeros((*grid, 1), np.float32) for name in ("score", "box_weight")}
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
