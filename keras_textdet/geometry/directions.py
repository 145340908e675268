"""Which way up words are, judged by their lines and their picture as well as by themselves."""

import numpy as np

from keras_textdet.arrays import Array, Quads
from keras_textdet.geometry.polygons import side_lengths

# Evidence is the length of the text that reads one way, in its own thicknesses.
UPRIGHT_PRIOR = 4.0
MOST_FROM_PICTURE = 20.0  # a longer line may read against the rest
LEAST_STRAIGHTNESS = 0.7  # the words round a seal rightly read in opposite ways


def outvoted(quads: Quads, angles: Array, line_ids: Array) -> Array:
    """Which words read the other way. A word or two often look much the same upside down."""
    sides, headings = side_lengths(quads).clip(1), np.exp(1j * np.radians(angles))
    lengths = sides.max(1) / sides.min(1)

    def over_line(values: Array) -> Array:
        sums = np.zeros(line_ids.max(initial=0) + 1, values.dtype)
        np.add.at(sums, line_ids, lengths * values)
        return sums[line_ids]

    picture = lengths @ headings + UPRIGHT_PRIOR
    picture /= max(1, abs(picture) / MOST_FROM_PICTURE)
    is_straight = abs(over_line(headings**2)) >= LEAST_STRAIGHTNESS * over_line(abs(headings))
    return np.asarray(is_straight & (((over_line(headings) + picture) / headings).real < 0))
