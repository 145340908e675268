"""The rules that score one photo. Each takes Shapely shapes: detections, labels, don't-cares."""

from collections.abc import Callable, Iterable

import numpy as np
import shapely

from keras_textdet.arrays import Array
from keras_textdet.evaluation.deteval import deteval, total_text
from keras_textdet.evaluation.matching import Verdict, groups, lying_on, marked, one_to_one
from keras_textdet.geometry.polygons import axes, overlapping_pairs, tilt

Protocol = Callable[[Array, Array, Array], Verdict]


def iou(detections: Array, labels: Array, dont_cares: Array) -> Verdict:
    """ICDAR 2015's protocol: one-to-one matches above IoU 0.5, first come first served.

    A detection that lies more than half on one don't-care region is dropped before matching.
    """
    excused = lying_on(detections, dont_cares, 0.5)
    label, detection, shared = overlapping_pairs(labels, detections)
    union = shapely.area(labels)[label] + shapely.area(detections)[detection] - shared
    matches = (shared > 0.5 * union) & ~excused[detection]
    found, right = one_to_one(label[matches], detection[matches], (len(labels), len(detections)))
    return Verdict(found, right, excused)


def td500(detections: Array, labels: Array, dont_cares: Array) -> Verdict:
    """MSRA-TD500's protocol (Yao et al. 2012), on the tightest rectangle round each shape.

    Two rectangles match, one to one, if their angles differ by less than pi/8 and, each rotated
    level about its own centre, their IoU is above 0.5. A match with a difficult line is dropped.
    """
    lines, boxes = _rectangles([*labels, *dont_cares]), _rectangles(detections)
    # A rectangle that shares most of its area with another has its centre inside it.
    level = shapely.box(*(lines[0] - lines[1] / 2).T, *(lines[0] + lines[1] / 2).T)
    line, box = shapely.STRtree(shapely.points(boxes[0])).query(level)
    centres, sides, angles = (values[line] for values in lines)
    found_centres, found_sides, found_angles = (values[box] for values in boxes)
    difference = np.abs(angles - found_angles)
    # Either side of 45 degrees, nearly equal rectangles have their widths and heights swapped.
    found_sides = np.where(difference[..., None] > np.pi / 4, found_sides[:, ::-1], found_sides)
    reach = (sides + found_sides) / 2 - np.abs(centres - found_centres)
    shared = reach.clip(0, np.minimum(sides, found_sides)).prod(-1)
    union = sides.prod(-1) + found_sides.prod(-1) - shared
    matches = (np.minimum(difference, np.pi / 2 - difference) < np.pi / 8) & (shared > 0.5 * union)
    counted = matches & (line < len(labels))
    found, right = one_to_one(line[counted], box[counted], (len(labels), len(detections)))
    excused = ~right & marked(box[matches & ~counted], len(detections))
    return Verdict(found, right, excused)


def coverage(detections: Array, labels: Array, dont_cares: Array) -> Verdict:
    """Scores area, not boxes, so that word and line detectors compare fairly.

    A detection is right when 30% of it lies on labelled text, and a label is found when right
    detections cover half of it. A detection that needs don't-care regions to reach 30% is left
    out of precision, but still finds the labels under it.
    """
    right = _covered(detections, labels, 0.3)
    excused = ~right & _covered(detections, np.concatenate([labels, dont_cares]), 0.3)
    found = _covered(labels, detections[right | excused], 0.5)
    return Verdict(found, right, excused)


def _rectangles(shapes: Iterable[shapely.Geometry]) -> tuple[Array, Array, Array]:
    """The centres, sides and angles of the tightest rectangles, within 45 degrees of level."""
    rows = []
    for corners in map(shapely.get_coordinates, shapes):
        angle = tilt(corners)
        level = corners @ axes(angle).T
        rows.append([*(level.min(0) + level.max(0)) / 2 @ axes(angle), *np.ptp(level, 0), angle])
    table = np.reshape(rows, (-1, 5))
    return table[:, :2], table[:, 2:4], table[:, 4]


def _covered(shapes: Array, cover: Array, share: float) -> Array:
    shape, piece, areas = overlapping_pairs(shapes, cover)
    shared = np.bincount(shape, areas, len(shapes))
    for index, places in groups(shape):  # pieces may overlap each other
        shared[index] = shapes[index].intersection(shapely.union_all(cover[piece[places]])).area
    return (shared > 0) & (shared >= share * shapely.area(shapes))


PROTOCOLS: dict[str, Protocol] = {
    "iou": iou,
    "deteval": deteval,
    "total-text": total_text,
    "td500": td500,
    "coverage": coverage,
}
