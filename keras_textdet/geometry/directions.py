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
    votes = _votes(quads, angles)
    picture = votes.sum() + UPRIGHT_PRIOR
    picture /= max(1, abs(picture) / MOST_FROM_PICTURE)
    is_against = ((_over_line(votes, line_ids) + picture) / votes).real < 0
    return np.asarray(_is_straight(votes, line_ids) & is_against)


def quarters(quads: Quads, angles: Array, line_ids: Array) -> Array:
    """The way that each word's line reads, in quarter turns from 0 to 3, or -1 if it bends."""
    votes = _votes(quads, angles)
    turns = np.rint(np.angle(_over_line(votes, line_ids)) / (np.pi / 2)).astype(int) % 4
    return np.where(_is_straight(votes, line_ids), turns, -1)


def _votes(quads: Quads, angles: Array) -> Array:
    """Each word's heading, as a complex number whose size is the word's evidence."""
    sides = side_lengths(quads).clip(1)
    return sides.max(1) / sides.min(1) * np.exp(1j * np.radians(angles))


def _is_straight(votes: Array, line_ids: Array) -> Array:
    agreement = abs(_over_line(votes**2 / abs(votes), line_ids))
    return np.asarray(agreement >= LEAST_STRAIGHTNESS * _over_line(abs(votes), line_ids))


def _over_line(values: Array, line_ids: Array) -> Array:
    sums = np.zeros(line_ids.max(initial=0) + 1, values.dtype)
    np.add.at(sums, line_ids, values)
    return sums[line_ids]
