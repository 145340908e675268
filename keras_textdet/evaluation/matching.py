"""What the protocols share: their verdict on a photo, and matching one to one."""

from dataclasses import dataclass

import numpy as np

from keras_textdet.arrays import Array
from keras_textdet.evaluation.counts import Counts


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


def one_to_one(matches: Array) -> tuple[Array, Array]:
    """Which rows and which columns get a partner, first come first served."""
    rows, columns = np.zeros(matches.shape[0], bool), np.zeros(matches.shape[1], bool)
    for row, column in np.argwhere(matches):
        if not rows[row] and not columns[column]:
            rows[row] = columns[column] = True
    return rows, columns
