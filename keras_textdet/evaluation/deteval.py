"""DetEval (Wolf and Jolion 2006), as the scripts of ICDAR 2013 and of Total-Text apply it.

Both match one to one, then a label to its pieces, then a detection to the labels that it merges.
"""

from dataclasses import dataclass

import numpy as np
import shapely

from keras_textdet.arrays import Array
from keras_textdet.evaluation.matching import Verdict, groups, lying_on, marked
from keras_textdet.geometry.polygons import overlapping_pairs

SPLIT_CREDIT = 0.8


@dataclass(frozen=True)
class _Rules:
    least_recall: float  # of a label's area
    least_precision: float  # of a detection's area
    least_merged: float  # of the area of each label in a merge
    merge_credit: float


_ICDAR = _Rules(0.8, 0.4, least_merged=0.8, merge_credit=1)
_TOTAL_TEXT = _Rules(0.7, 0.6, least_merged=0.6, merge_credit=0.8)


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Each label and detection that overlap, and the share of either's area that they do."""

    label: Array
    detection: Array
    recall: Array
    precision: Array

    @classmethod
    def of(cls, labels: Array, detections: Array) -> "_Pairs":
        label, detection, shared = overlapping_pairs(labels, detections)
        areas = shapely.area(labels)[label], shapely.area(detections)[detection]
        return cls(label, detection, shared / areas[0], shared / areas[1])

    def __getitem__(self, index: Array) -> "_Pairs":
        return _Pairs(*(values[index] for values in vars(self).values()))


def deteval(detections: Array, labels: Array, dont_cares: Array) -> Verdict:
    if all(shapely.equals(s, shapely.envelope(s)).all() for s in (labels, dont_cares)):
        detections, labels, dont_cares = map(_pixel_boxes, (detections, labels, dont_cares))
    excused = lying_on(detections, dont_cares, _ICDAR.least_precision)
    pairs = _Pairs.of(labels, detections)
    good = (pairs.recall >= _ICDAR.least_recall) & (pairs.precision >= _ICDAR.least_precision)
    counted = ~excused[pairs.detection]
    alone = _only(pairs.label, good) & _only(pairs.label, counted) & _only(pairs.detection, counted)
    return _verdict(pairs[counted], pairs[alone], len(labels), excused, _ICDAR)


def total_text(detections: Array, labels: Array, dont_cares: Array) -> Verdict:
    excused = lying_on(detections, dont_cares, 0.5)
    pairs = _Pairs.of(labels, detections)
    pairs = _Pairs(pairs.label, pairs.detection, pairs.recall.round(2), pairs.precision.round(2))
    pairs = pairs[~excused[pairs.detection]]
    covers, lies_on = (
        _only(pairs.label, passes) & _only(pairs.detection, passes)
        for passes in (
            pairs.recall > _TOTAL_TEXT.least_recall,
            pairs.precision > _TOTAL_TEXT.least_precision,
        )
    )
    # The script does not ask that the same detection passes both tests.
    alone = covers & marked(pairs.label[lies_on], len(labels))[pairs.label]
    return _verdict(pairs, pairs[alone], len(labels), excused, _TOTAL_TEXT)


def _only(owners: Array, passes: Array) -> Array:
    """Which pairs pass, where no other pair of the same owner does."""
    return passes & (np.bincount(owners, passes)[owners] == 1)


def _verdict(pairs: _Pairs, matches: _Pairs, labels: int, excused: Array, rules: _Rules) -> Verdict:
    """Adds splits and merges to the one-to-one `matches`."""
    found = marked(matches.label, labels).astype(float)
    right = marked(matches.detection, len(excused)).astype(float)
    touched = pairs[pairs.recall > 0]
    for label, places in groups(touched.label):
        near = touched[places]
        pieces = near[(near.precision >= rules.least_precision) & (right[near.detection] == 0)]
        if not found[label] and pieces.recall.sum().round(4) >= rules.least_recall:
            found[label] = right[pieces.detection] = 1 if len(pieces.label) == 1 else SPLIT_CREDIT
    touched = pairs[pairs.precision > 0]
    for detection, places in groups(touched.detection):
        near = touched[places]
        merged = near[(near.recall >= rules.least_merged) & (found[near.label] == 0)]
        if not right[detection] and merged.precision.sum().round(4) >= rules.least_precision:
            if len(merged.label) > 1:
                found[merged.label] = right[detection] = rules.merge_credit
            elif merged.recall[0] >= rules.least_recall:
                found[merged.label] = right[detection] = 1
    return Verdict(found, right, excused)


def _pixel_boxes(shapes: Array) -> Array:
    """ICDAR 2013 takes level boxes only, and counts their last row and column as inside."""
    return shapely.box(*np.add(shapely.bounds(shapes), (0, 0, 1, 1)).T)
