"""DetEval (Wolf and Jolion 2006), with the settings and the order of ICDAR 2013's script."""

import numpy as np
import shapely

from keras_textdet.arrays import Array
from keras_textdet.evaluation.matching import Verdict
from keras_textdet.geometry.polygons import overlaps

LEAST_RECALL = 0.8  # of a label's area
LEAST_PRECISION = 0.4  # of a detection's area
SPLIT_CREDIT = 0.8


def deteval(detections: Array, labels: Array, dont_cares: Array) -> Verdict:
    """Matches one to one, then a label to its pieces, then a detection to the labels it merges."""
    if all(shapely.equals(s, shapely.envelope(s)).all() for s in (labels, dont_cares)):
        detections, labels, dont_cares = map(_pixel_boxes, (detections, labels, dont_cares))
    excused = (overlaps(dont_cares, detections) > LEAST_PRECISION * shapely.area(detections)).any(0)
    shared = overlaps(labels, detections)
    recall = shared / shapely.area(labels).clip(1e-9)[:, None]
    precision = shared / shapely.area(detections).clip(1e-9)
    covers, lies_on = recall >= LEAST_RECALL, precision >= LEAST_PRECISION
    touching = (shared > 0) & ~excused
    per_label, per_detection = touching.sum(1), touching.sum(0)

    good = covers & lies_on
    alone = (
        good & touching & ((per_label == 1) & (good.sum(1) == 1))[:, None] & (per_detection == 1)
    )
    found, right = alone.any(1).astype(float), alone.any(0).astype(float)
    for label in np.flatnonzero(per_label > 1):
        pieces = lies_on[label] & (right == 0) & ~excused
        if recall[label, pieces].sum().round(4) >= LEAST_RECALL:
            found[label] = right[pieces] = 1 if pieces.sum() == 1 else SPLIT_CREDIT
    for detection in np.flatnonzero((per_detection > 1) & (right == 0)):
        merged = covers[:, detection] & (found == 0)
        if precision[merged, detection].sum().round(4) >= LEAST_PRECISION:
            found[merged] = right[detection] = 1
    return Verdict(found, right, excused)


def _pixel_boxes(shapes: Array) -> Array:
    """ICDAR 2013 takes level boxes only, and counts their last row and column as inside."""
    return shapely.box(*np.add(shapely.bounds(shapes), (0, 0, 1, 1)).T)
