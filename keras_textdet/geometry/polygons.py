"""Operations on polygons and quads that belong to no particular head."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from keras_textdet.arrays import Array, Polygon, Quads


def to_shapes(polygons: Sequence[Polygon] | Quads) -> Array:
    """Valid Shapely shapes. A polygon that crosses itself stands for its convex hull."""
    if not len(polygons):
        return np.empty(0, object)
    # Repeating the last corner lets a point or a line through as a ring of no area.
    rings = [p if len(p) >= 4 else np.concatenate([p, p[[-1] * 3]]) for p in polygons]
    owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    shapes = shapely.polygons(shapely.linearrings(np.concatenate(rings), indices=owners))
    invalid = ~shapely.is_valid(shapes)
    shapes[invalid] = shapely.convex_hull(shapes[invalid])
    return shapes


def overlapping_pairs(rows: Array, columns: Array) -> tuple[Array, Array, Array]:
    """The indices of each pair of shapes that overlap, in order, and the area that they share."""
    row, column = shapely.STRtree(columns).query(rows)
    areas = shapely.area(shapely.intersection(rows[row], columns[column]))
    order = np.lexsort((column, row))
    order = order[areas[order] > 0]
    return row[order], column[order], areas[order]


def overlaps(rows: Array, columns: Array) -> Array:
    """The area that each shape of `rows` shares with each of `columns`."""
    areas = np.zeros((len(rows), len(columns)))
    if areas.size:
        row, column, shared = overlapping_pairs(rows, columns)
        areas[row, column] = shared
    return areas


def ious(rows: Array, columns: Array) -> Array:
    """The same, as shares of each pair's union."""
    shared = overlaps(rows, columns)
    union = shapely.area(rows)[:, None] + shapely.area(columns) - shared
    return np.divide(shared, union, out=shared, where=shared > 0)


def transform(points: Array, matrix: Array) -> Array:
    """Points moved by a 3x3 homography."""
    moved = points @ matrix[:, :2].T + matrix[:, 2]
    return (moved[..., :2] / moved[..., 2:]).astype(np.float32)


def rectangle(left: float, top: float, right: float, bottom: float) -> Polygon:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def tilt(polygon: Polygon) -> float:
    """The clockwise angle of a polygon's tightest rectangle, within 45 degrees of level."""
    degrees = cv2.minAreaRect(np.asarray(polygon, np.float32))[2]
    return float(np.radians((degrees + 45) % 90 - 45))


def axes(angle: Array | float) -> Array:
    """The unit vectors along and across text at an angle, as the rows of (..., 2, 2)."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.stack([cos, sin, -sin, cos], -1).reshape(*np.shape(angle), 2, 2)


def enclosing_quad(polygon: Polygon) -> Polygon:
    """A quad as it is; for any other polygon, the tightest rectangle round it."""
    return polygon if len(polygon) == 4 else tightest_rectangle(polygon)


def tightest_rectangle(polygon: Polygon) -> Polygon:
    """Clockwise from its top left."""
    frame = axes(tilt(polygon))
    level = polygon @ frame.T
    return (rectangle(*level.min(0), *level.max(0)) @ frame).astype(np.float32)


def side_vectors(quads: Quads) -> Array:
    """Each quad's mean vectors from its left side to its right, and from its top to its bottom."""
    return np.array([[-0.5, 0.5, 0.5, -0.5], [-0.5, -0.5, 0.5, 0.5]], np.float32) @ quads


def side_lengths(quads: Quads) -> Array:
    """Each quad's width and height."""
    return np.linalg.norm(side_vectors(quads), axis=-1)


def grow(quads: Quads, margins: Array | float) -> Quads:
    """Quads with every side moved outwards, by one margin or by one each."""
    directions = side_vectors(quads) / side_lengths(quads).clip(1e-3)[..., None]
    return quads + np.reshape(margins, (-1, 1, 1)) * (rectangle(-1, -1, 1, 1) @ directions)
