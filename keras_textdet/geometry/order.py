"""The order in which to read a page's lines."""

import cmath
import math
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

import numpy as np

from keras_textdet.arrays import Array, Quads
from keras_textdet.geometry.lines import FEWEST_WORDS_ON_A_PAGE, Lines, Words, find_lines

Order = Literal["rows", "columns"]

QUARTER_TURN = math.pi / 2
LEVEL_PREFERENCE = 2  # a page is rotated if so many times as much of its text is, as is level
TALLEST_LETTER = 2.0  # in its widths; a box no taller is no sign of upright text
TILT_ERRORS = np.radians(np.linspace(-4, 4, 81))

Span = tuple[float, float]


class Placed(NamedTuple):
    """A line on the levelled page. Its height is its first word's, which a tilt cannot inflate."""

    top: float
    bottom: float
    left: float
    right: float
    words: list[int]


def reading_order(
    quads: Quads, angles: Array | None, line_ids: Array | None, order: Order, rtl: bool
) -> Lines:
    """Lines in the page's own frame. Upright text is a page on its side: it runs from the right."""
    if order not in get_args(Order):
        raise ValueError(f"order must be 'rows' or 'columns'; received {order!r}")
    if len(quads) < 2:
        return [[word] for word in range(len(quads))]
    words = Words(quads, angles)
    lines = find_lines(words, line_ids)
    corners = words.corners * cmath.rect(1, -_page_angle(words))
    if rtl:
        lines, corners = [line[::-1] for line in lines], -corners.conj()
    firsts, lasts = corners[[line[0] for line in lines]], corners[[line[-1] for line in lines]]
    xs, ys = np.concatenate([firsts.real, lasts.real], 1), firsts.imag
    edges = (edge.tolist() for edge in (ys.min(1), ys.max(1), xs.min(1), xs.max(1)))
    placed = list(map(Placed, *edges, lines))
    return [line.words for line in (_by_rows if order == "rows" else _by_columns)(placed)]


def _page_angle(words: Words) -> float:
    """The direction in which most of the text reads, in radians."""
    rough = cmath.phase((words.directions**4).sum()) / 4  # whichever way each word is up
    turns, rest = np.divmod(np.angle(words.along) + (QUARTER_TURN / 2 - rough), QUARTER_TURN)
    turns, weights = turns.astype(int) % 4, words.lengths
    if not words.directions_are_known:
        weights = weights - TALLEST_LETTER * words.thicknesses * (turns > 0)
    votes = np.bincount(turns, weights, 4)
    votes[0] *= LEVEL_PREFERENCE
    tilt = rough + _median(rest) - QUARTER_TURN / 2
    page = QUARTER_TURN * int(votes.argmax())
    if len(words) < FEWEST_WORDS_ON_A_PAGE:
        return page + (tilt if abs(tilt) > TILT_ERRORS[-1] else 0)
    return _least_shadow(words, page + tilt)


def _least_shadow(words: Words, angle: float) -> float:
    """Words' own angles are a little off, which across a wide page is more than a row.

    So, near their median, it takes the angle at which the words cast the least shadow sideways.
    """
    angles = angle + TILT_ERRORS
    heights = np.sort((np.exp(-1j * angles).astype(np.complex64)[:, None] * words.centres).imag)
    shadows = np.minimum(np.diff(heights), _median(words.thicknesses) / 2).sum(1)
    return float(angles[shadows.argmin()])


def _median(values: Array) -> float:
    """On a few values, NumPy's own takes ten times as long."""
    return float(np.sort(values)[len(values) // 2])


def _rows(lines: list[Placed]) -> list[list[Placed]]:
    """A line shares a row with the one above while their first words overlap by half in height."""
    rows: list[list[Placed]] = []
    row_bottom = -math.inf
    for line in sorted(lines):
        if not rows or (line.top + line.bottom) / 2 > row_bottom:
            rows.append([])
            row_bottom = line.bottom
        row_bottom = min(row_bottom, line.bottom)
        rows[-1].append(line)
    return rows


def _by_rows(lines: list[Placed]) -> list[Placed]:
    return [line for row in _rows(lines) for line in sorted(row, key=lambda line: line.left)]


def _by_columns(lines: list[Placed]) -> list[Placed]:
    """Cuts the page at its gutters or, where a heading crosses them, above and below that first."""
    if len(lines) == 1:
        return lines
    columns = _merged((line.left, line.right) for line in lines)
    if len(columns) == 1:
        rows = _rows(lines)
        if len(rows) == 1:
            return _by_rows(lines)
        parts = _sections(rows)
    else:
        parts = [[] for _ in columns]
        places = np.searchsorted([right for _, right in columns], [line.left for line in lines])
        for place, line in zip(places.tolist(), lines, strict=True):
            parts[place].append(line)
        heights = [(min(part).top, max(part).bottom) for part in parts]
        if len(_merged(heights)) == len(parts):  # none is beside another, so they are no columns
            parts.sort(key=min)
    return [line for part in parts for line in _by_columns(part)]


def _sections(rows: list[list[Placed]]) -> list[list[Placed]]:
    """Runs of rows through which a gutter passes."""
    sections: list[list[Placed]] = []
    columns: list[Span] = []
    for row in rows:
        spans = [(line.left, line.right) for line in row]
        columns = _merged(columns + spans)
        if not sections or len(columns) == 1:
            sections.append([])
            columns = _merged(spans)
        sections[-1] += row
    return sections


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted(spans):
        if merged and left <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], right)
        else:
            merged.append((left, right))
    return merged
