"""What the protocols share: their verdict on a photo, and ways to match.

They work on lists of the pairs that overlap. A table of all pairs would take gigabytes for a page.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from keras_textdet.arrays import Array
from keras_textdet.evaluation.counts import Counts
from keras_textdet.geometry.polygons import overlapping_pairs


@dataclass(frozen=True, eq=False)
class Verdict:
    """The credit, from 0 to 1, that each label is `found` and each detection is `right`.

    A detection that a don't-care region has `excused` is neither right nor wrong.
    """

    found: Array
    right: Array
    excused: Array

    @property
    def counts(self) -> Counts:
        counted = self.right[~self.excused]
        return Counts(len(counted), counted.sum().item(), len(self.found), self.found.sum().item())

    @property
    def missed(self) -> Array:
        return self.found == 0

    @property
    def false_alarms(self) -> Array:
        return (self.right == 0) & ~self.excused


def one_to_one(rows: Array, columns: Array, shape: tuple[int, int]) -> tuple[Array, Array]:
    """Which rows and which columns get a partner from these pairs, first come first served."""
    row_taken, column_taken = np.zeros(shape[0], bool), np.zeros(shape[1], bool)
    for row, column in sorted(zip(rows.tolist(), columns.tolist(), strict=True)):
        if not row_taken[row] and not column_taken[column]:
            row_taken[row] = column_taken[column] = True
    return row_taken, column_taken


def lying_on(detections: Array, dont_cares: Array, share: float) -> Array:
    """Which detections have more than this share of their area on one don't-care region."""
    detection, _, shared = overlapping_pairs(detections, dont_cares)
    return marked(detection[shared > share * shapely.area(detections)[detection]], len(detections))


def marked(indices: Array, count: int) -> Array:
    return np.bincount(indices, minlength=count) > 0


def groups(owners: Array) -> Iterator[tuple[int, Array]]:
    """Each value that occurs more than once, in rising order, with its places."""
    order = np.argsort(owners, kind="stable")
    runs = np.unique(owners[order], return_index=True, return_counts=True)
    for owner, start, count in zip(*runs, strict=True):
        if count > 1:
            yield owner, order[start : start + count]
