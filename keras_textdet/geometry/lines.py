"""Which words make a line."""

import numpy as np
import shapely

from keras_textdet.arrays import Array, Quads
from keras_textdet.geometry.ribbons import as_read

# In thicknesses of the thicker word. Spaces are narrower than this gap, and gutters wider.
WIDEST_GAP = 1.2
LARGEST_OFFSET = 0.5
LARGEST_THICKNESS_RATIO = 2.4
UPRIGHT_ASPECT = 1.8
WIDEST_UPRIGHT_LETTER = 1.25  # in its heights
ROWS_APART = 0.75  # of their thickness: two words so far apart are on different rows
STRAIGHT_ENOUGH = 0.8  # the length of the mean of a line's directions, if it bends by about 130°
FEWEST_WORDS_ON_A_PAGE = 16
FEW_WORDS = 40  # for which trying every pair is quicker than a spatial index

Lines = list[list[int]]  # the indices of each line's words

_CENTRE_AND_SIDES = np.array([[1, -2, -2], [1, 2, -2], [1, 2, 2], [1, -2, 2]], np.complex64) / 4


class Words:
    """Boxes as they are read. Points and vectors are complex, so that a product rotates them."""

    def __init__(self, quads: Quads, angles: Array | None = None) -> None:
        self.directions_are_known = angles is not None
        ribbons = np.ascontiguousarray(as_read(quads, angles, UPRIGHT_ASPECT), np.float32)
        self.corners = ribbons.view(np.complex64)[..., 0]
        self.centres, self.along, self.across = (self.corners @ _CENTRE_AND_SIDES).T
        self.lengths, self.thicknesses = abs(self.along) + 1e-3, abs(self.across) + 1e-3
        self.directions = self.along / self.lengths

    def __len__(self) -> int:
        return len(self.centres)


def group_lines(quads: Quads) -> Lines:
    """The lines that the words' places suggest, each from its first word."""
    return find_lines(Words(quads))


def find_lines(words: Words, line_ids: Array | None = None) -> Lines:
    """Each line from its first word. Without `line_ids`, words that follow each other make one."""
    if len(words) < 2:
        return [[word] for word in range(len(words))]
    if line_ids is None:
        line_of = connected(len(words), _neighbours(words))
    else:
        line_of = np.unique(line_ids, return_inverse=True)[1]

    headings = np.zeros(len(words), np.complex64)
    np.add.at(headings, line_of, words.along)
    places = (words.centres * headings[line_of].conj()).real
    by_line: dict[int, list[int]] = {}
    order = np.lexsort((places, line_of))
    for line, word in zip(line_of[order].tolist(), order.tolist(), strict=True):
        by_line.setdefault(line, []).append(word)
    if words.directions_are_known:
        lengths = np.bincount(line_of, abs(words.along), len(words))
        for line in np.flatnonzero(abs(headings) < STRAIGHT_ENOUGH * lengths).tolist():
            by_line[line] = _round_the_bend(words, by_line[line])
    return list(by_line.values())


def _round_the_bend(words: Words, line: list[int]) -> list[int]:
    """From the word after the widest gap, always on to the word that starts nearest its end."""
    centres, halves = words.centres[line], words.along[line] / 2
    gaps = abs((centres + halves)[:, None] - (centres - halves))
    np.fill_diagonal(gaps, np.inf)
    chain = [int(gaps.min(0).argmax())]
    while len(chain) < len(line):
        gaps[:, chain[-1]] = np.inf
        chain.append(int(gaps[chain[-1]].argmin()))
    return [line[place] for place in chain]


def connected(count: int, pairs: Array) -> Array:
    """For each word, the number of one word that stands for all those linked to it."""
    leaders = list(range(count))

    def leader(word: int) -> int:
        while leaders[word] != word:
            leaders[word] = leaders[leaders[word]]
            word = leaders[word]
        return word

    for first, second in pairs.T.tolist():
        leaders[leader(second)] = leader(first)
    return np.array([leader(word) for word in range(count)])


def _nearby(words: Words) -> Array:
    """Pairs (2, P) that may be neighbours, with the longer word first."""
    sizes = np.maximum(words.lengths, words.thicknesses)
    if len(words) <= FEW_WORDS:
        pairs = np.array(np.nonzero(sizes[:, None] >= sizes))
    else:
        reach = WIDEST_GAP * np.minimum(words.lengths, words.thicknesses)
        x, y = words.centres.real, words.centres.imag
        dx = reach + (abs(words.along.real) + abs(words.across.real)) / 2
        dy = reach + (abs(words.along.imag) + abs(words.across.imag)) / 2
        envelopes = shapely.box(x - dx, y - dy, x + dx, y + dy)
        pairs = shapely.STRtree(envelopes).query(envelopes)
        pairs = pairs[:, sizes[pairs[0]] >= sizes[pairs[1]]]
    return pairs[:, pairs[0] != pairs[1]]


def _neighbours(words: Words) -> Array:
    """Pairs (2, P) of words that follow each other, judged along the longer one."""
    first, second = pairs = _nearby(words)
    level = words.directions[first].conj()
    along, across = words.along[pairs] * level, words.across[pairs] * level
    lengths, thicknesses = abs(along.real) + abs(across.real), abs(along.imag) + abs(across.imag)
    steps = (words.centres[second] - words.centres[first]) * level
    gaps = abs(steps.real) - (lengths[0] + lengths[1]) / 2
    thicker, thinner = np.maximum(*thicknesses), np.minimum(*thicknesses)
    kept = np.flatnonzero(
        (gaps < WIDEST_GAP * thicker)
        & (abs(steps.imag) < LARGEST_OFFSET * thicker)
        & (thicker < LARGEST_THICKNESS_RATIO * thinner)
        & ~_lies_across(words, pairs, thicknesses[1] > WIDEST_UPRIGHT_LETTER * lengths[1])
    )
    pairs = pairs[:, kept]
    crosses_rows = _spans_rows(len(words), pairs, steps[kept], thinner[kept])
    return pairs[:, ~(crosses_rows | _turns_a_corner(words, pairs))]


def _lies_across(words: Words, pairs: Array, is_wide: Array) -> Array:
    """Whether the shorter word reads across the longer.

    Among level words, a tall box is taken for a table's column of figures if its neighbour is
    wide, or if the words fill a page. It then takes in nothing above or below it.
    """
    if words.directions_are_known:
        return _cross(*words.directions[pairs])
    is_upright = abs(words.along.imag) > abs(words.along.real)
    level_count = len(words) - int(is_upright.sum())
    is_table = is_wide | (level_count >= FEWEST_WORDS_ON_A_PAGE)
    return is_table & is_upright[pairs[0]] & (level_count > len(words) / 2)


def _spans_rows(count: int, pairs: Array, steps: Array, thinner: Array) -> Array:
    """Links from a box that has words of two rows on one side, unless it is level with one."""
    askew = abs(steps.imag) > ROWS_APART / 3 * thinner
    if not askew.any():
        return askew
    ends = 2 * pairs + np.stack([steps.real > 0, steps.real <= 0])
    offsets = np.stack([steps.imag, -steps.imag])
    highest, lowest = np.full((2, 2 * count), [[np.inf], [-np.inf]], np.float32)
    np.minimum.at(highest, ends.ravel(), offsets.ravel())
    np.maximum.at(lowest, ends.ravel(), offsets.ravel())
    return askew & (lowest[ends] - highest[ends] > ROWS_APART * thinner).any(0)


def _turns_a_corner(words: Words, pairs: Array) -> Array:
    """No word is in both a row and a column: it keeps the links that run as most words do."""
    directions, usual = words.directions[pairs[0]], np.sqrt((words.directions**2).sum())
    best_last = abs((directions * usual.conj()).real).argsort()
    best = np.zeros(len(words), np.complex64)
    best[pairs.T[best_last]] = directions[best_last, None]
    return np.logical_or(*_cross(best[pairs], directions))


def _cross(directions: Array, others: Array) -> Array:
    """Whether they are more than 60 degrees from parallel."""
    return abs((directions * others.conj()).real) < 0.5
