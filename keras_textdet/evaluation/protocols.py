"""The rules that score one photo. Each takes Shapely shapes: detections, labels, don't-cares."""

from collections.abc import Callable

import numpy as np
import shapely

from keras_textdet.arrays import Array
from keras_textdet.evaluation.counts import Counts

Protocol = Callable[[Array, Array, Array], Counts]


def iou(detections: Array, labels: Array, dont_cares: Array) -> Counts:
    """ICDAR 2015's protocol: one-to-one matches above IoU 0.5, first come first served.

    A detection that lies more than half on one don't-care region is dropped before matching.
    """
    excused = _overlaps(dont_cares, detections) > 0.5 * shapely.area(detections)
    detections = detections[~excused.any(0)]
    shared = _overlaps(labels, detections)
    union = shapely.area(labels)[:, None] + shapely.area(detections) - shared
    matched_labels, matched_detections = set(), set()
    for label, detection in np.argwhere(shared > 0.5 * union):
        if label not in matched_labels and detection not in matched_detections:
            matched_labels.add(label)
            matched_detections.add(detection)
    return Counts(len(detections), len(matched_detections), len(labels), len(matched_labels))


def coverage(detections: Array, labels: Array, dont_cares: Array) -> Counts:
    """Scores area, not boxes, so that word and line detectors compare fairly.

    A detection is right when 30% of it lies on labelled text, and a label is found when right
    detections cover half of it. A detection that needs don't-care regions to reach 30% is left
    out of precision, but still finds the labels under it.
    """
    right = _covered(detections, labels, 0.3)
    excused = ~right & _covered(detections, np.concatenate([labels, dont_cares]), 0.3)
    found = _covered(labels, detections[right | excused], 0.5)
    return Counts(int((~excused).sum()), int(right.sum()), len(labels), int(found.sum()))


def _overlaps(rows: Array, columns: Array) -> Array:
    """The area that each pair of shapes shares."""
    areas = np.zeros((len(rows), len(columns)))
    row, column = shapely.STRtree(columns).query(rows)
    areas[row, column] = shapely.area(shapely.intersection(rows[row], columns[column]))
    return areas


def _covered(shapes: Array, cover: Array, share: float) -> Array:
    shared = shapely.area(shapely.intersection(shapes, shapely.union_all(cover)))
    return (shared > 0) & (shared >= share * shapely.area(shapes))


PROTOCOLS: dict[str, Protocol] = {"iou": iou, "coverage": coverage}
