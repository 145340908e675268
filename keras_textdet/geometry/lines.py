"""Which words make a line, and the order in which to read them."""

import numpy as np
import shapely

from keras_textdet.arrays import Array, Quads
from keras_textdet.geometry.polygons import axes, side_vectors

# In thicknesses of the thicker word. Spaces are narrower than this gap, and gutters wider.
WIDEST_GAP = 1.2
LARGEST_OFFSET = 0.5
LARGEST_THICKNESS_RATIO = 2.4
UPRIGHT_ASPECT = 1.8

FEWEST_WORDS_ON_A_PAGE = 16
TILT_ERRORS = np.radians(np.linspace(-4, 4, 81))


def group_lines(quads: Quads) -> list[list[int]]:
    """Indices of words by line, in reading order: rows from the top, each from the left."""
    if len(quads) < 2:
        return [[index] for index in range(len(quads))]
    centres, sides = quads.mean(1), side_vectors(quads)
    sizes = np.linalg.norm(sides, axis=-1).clip(1e-3)
    upright = sizes[:, 1] > UPRIGHT_ASPECT * sizes[:, 0]
    directions = (sides / sizes[..., None])[np.arange(len(quads)), upright.astype(int)]

    lines = [[index] for index in range(len(quads))]
    line_of = list(lines)
    for first, second in _neighbours(quads, centres, sides, sizes, directions):
        if line_of[first] is not line_of[second]:
            absorbed = line_of[second]
            for word in absorbed:
                line_of[word] = line_of[first]
            line_of[first].extend(absorbed)
            absorbed.clear()
    lines = [line for line in lines if line]
    for line in lines:
        if len(line) > 1:
            direction = directions[max(line, key=lambda word: sizes[word].max())]
            line[:] = [line[i] for i in np.argsort(centres[line] @ direction)]

    return _by_rows(lines, quads @ axes(_page_tilt(centres, sides, sizes)).T)


def _page_tilt(centres: Array, sides: Array, sizes: Array) -> float:
    """Words' own angles are a little off, which across a wide page is more than a row.

    So, near their median, it takes the tilt at which the words cast the least shadow sideways.
    """
    tilt = float(np.median(np.arctan2(sides[:, 0, 1], sides[:, 0, 0])))
    if len(centres) < FEWEST_WORDS_ON_A_PAGE:
        return tilt if abs(tilt) > TILT_ERRORS.max() else 0.0
    tilts = tilt + TILT_ERRORS
    heights = np.sort(axes(tilts)[:, 1] @ centres.T)
    shadows = np.minimum(np.diff(heights), np.median(sizes[:, 1]) / 2).sum(1)
    return float(tilts[shadows.argmin()])


def _neighbours(
    quads: Quads, centres: Array, sides: Array, sizes: Array, directions: Array
) -> list[list[int]]:
    """Pairs of words that follow each other, judged along the longer one."""
    reach = WIDEST_GAP * sizes.min(1, keepdims=True)
    envelopes = shapely.box(*(quads.min(1) - reach).T, *(quads.max(1) + reach).T)
    pairs = shapely.STRtree(envelopes).query(envelopes).T
    pairs = pairs[sizes[pairs[:, 0]].max(1) >= sizes[pairs[:, 1]].max(1)]

    along = directions[pairs[:, 0]]
    frames = np.stack([along, along[:, ::-1] * (-1, 1)], -1)
    lengths, thicknesses = abs(sides[pairs] @ frames[:, None]).sum(2).transpose(2, 0, 1)
    distance, offset = abs((centres[pairs[:, 1]] - centres[pairs[:, 0]])[:, None] @ frames)[:, 0].T
    thicker = thicknesses.max(1)
    gap = distance - lengths.mean(1)
    follows = (
        (gap < WIDEST_GAP * thicker)
        & (offset < LARGEST_OFFSET * thicker)
        & (thicker < LARGEST_THICKNESS_RATIO * thicknesses.min(1))
    )
    return list(pairs[follows].tolist())


def _by_rows(lines: list[list[int]], level_quads: Quads) -> list[list[int]]:
    """A line shares a row with the one above while their first words overlap by half in height."""
    (lefts, tops), bottoms = level_quads.min(1).T.tolist(), level_quads[..., 1].max(1).tolist()
    placed, row, row_bottom = [], 0, -np.inf
    for line in sorted(lines, key=lambda line: tops[line[0]]):
        top, bottom = tops[line[0]], bottoms[line[0]]
        if (top + bottom) / 2 > row_bottom:
            row, row_bottom = row + 1, bottom
        row_bottom = min(row_bottom, bottom)
        placed.append((row, lefts[line[0]], line))
    return [line for _, _, line in sorted(placed)]
