"""Maps to quads, curves, angles and lines. Points and vectors are complex."""

import numpy as np

from keras_textdet.arrays import Array, Boxes, Maps
from keras_textdet.geometry.polygons import tightest_rectangle
from keras_textdet.geometry.ribbons import rungs
from keras_textdet.heads.cores import (
    SHRINK,
    Cells,
    filled_scores,
    find_cores,
    label_cores,
    no_boxes,
    vote,
)
from keras_textdet.heads.rbox.decoding import edge_votes, mean_angle, quads_between
from keras_textdet.heads.ribbon.curves import fit_curve
from keras_textdet.heads.ribbon.targets import LINE

LINE_THRESHOLD = 0.35  # a line's score dips in its wider spaces
LINE_SUPPORT = 0.5  # how far a word's score rises towards that of the surest word in its line
# Text that could be either way up has a direction near zero. Its shape then decides, not the noise.
SIDEWAYS_DOUBT = 0.25

# In thicknesses of the text.
END_VOTERS = 2.0  # only the cells this near an end can see it
LEAST_BEND = 0.1  # the standard deviation of a curve's middle line across its chord,
LEAST_SPREAD = 0.5  # and along it
READ_LENGTHWISE = 4.0  # no one character is so much taller than wide
_OUTWARDS = np.array([-1, 1, 1, -1])[:, None]  # at the top, right, bottom and left


def decode(maps: Maps, stride: int, core_threshold: float) -> Boxes:
    """A box for each word's core, and for each line's core that has no word on it."""
    cells, word = find_cores(maps["score"][..., 0], core_threshold)
    line_threshold = min(core_threshold, LINE_THRESHOLD)
    line_cells, line_at = label_cores(maps[LINE + "score"][..., 0], line_threshold)
    line, under = line_at[line_cells] - 1, line_at[cells] - 1
    word_count, line_count = word.max(initial=-1) + 1, line.max(initial=-1) + 1

    line_ids = np.full(word_count, -1, np.int32)
    np.maximum.at(line_ids, word, under)
    alone = line_ids < 0
    line_ids[alone] = line_count + np.arange(alone.sum())

    is_bare = np.bincount(under + 1, minlength=line_count + 1)[1:] == 0
    kept = is_bare[line]
    core = np.concatenate([word, word_count + is_bare.cumsum()[line[kept]] - 1])
    boxes = _boxes(maps, cells, (line_cells[0][kept], line_cells[1][kept]), core, stride)

    scores, surest = boxes["scores"][:word_count], np.zeros(line_count + alone.sum(), np.float32)
    np.maximum.at(surest, line_ids, scores)
    scores += LINE_SUPPORT * (surest[line_ids] - scores)
    return boxes | {"line_ids": np.concatenate([line_ids, np.flatnonzero(is_bare)])}


def _boxes(maps: Maps, of_words: Cells, of_lines: Cells, core: Array, stride: int) -> Boxes:
    """Words and lines go together, since a few hundred cells cost little more than a few."""
    if not len(core):
        return no_boxes() | {"curves": np.empty(0, object), "angles": np.empty(0, np.float32)}
    rows, columns = np.concatenate([of_words, of_lines], 1)
    cells = rows, columns
    (confidence,), (cell_angle,), logarithms = (
        np.concatenate([maps[name][of_words], maps[LINE + name][of_lines]]).T
        for name in ("score", "angle", "distances")
    )
    distances = np.exp(logarithms, order="C")
    cosines, sines = maps["direction"][cells].T
    middles, thicknesses = _middle_line(cells, cell_angle, distances, stride)
    thickness = vote(core, thicknesses, confidence)

    # The cells' own angle suits a short word; along a long one, its least error would add up.
    angle = mean_angle(core, cell_angle, confidence)
    offsets = middles - _complex_vote(core, middles, confidence)[core]
    spread, axis = (
        vote(core, abs(offsets) ** 2, confidence),
        _complex_vote(core, offsets**2, confidence),
    )
    skew = axis * np.exp(-2j * angle)
    angle += np.arctan2(skew.imag * np.sign(skew.real), abs(skew.real) + thickness**2) / 2
    angle = (angle + np.pi / 4) % (np.pi / 2) - np.pi / 4

    edges, distances = edge_votes(cells, cell_angle, distances, angle, core, stride)
    places = _OUTWARDS * edges - distances
    farthest = np.full((4, len(angle)), -np.inf)
    for side in range(4):
        np.maximum.at(farthest[side], core, places[side])
    sees = places > (farthest - END_VOTERS * thickness - stride)[:, core]
    trust = sees * confidence / (distances + stride) ** 2
    quads, sizes = quads_between(
        [vote(core, *pair) for pair in zip(edges, trust, strict=True)], angle
    )

    reading = _complex_vote(core, cosines + 1j * sines, confidence) * np.exp(-1j * angle)
    doubt = np.where(sizes[:, 1] < 2 * sizes[:, 0], SIDEWAYS_DOUBT, -SIDEWAYS_DOUBT)
    is_upright = np.where(
        sizes.max(1) > READ_LENGTHWISE * sizes.min(1),
        sizes[:, 1] > sizes[:, 0],
        abs(reading.imag) > abs(reading.real) + doubt,
    )
    angle += np.angle(np.where(is_upright, 1j * reading.imag, reading.real))
    sizes = np.where(is_upright[:, None], sizes[:, ::-1], sizes).clip(1)

    curves = np.full(len(quads), None)
    is_bent = spread - abs(axis) > 2 * (LEAST_BEND * thickness) ** 2
    for index in np.flatnonzero(is_bent & (spread > (LEAST_SPREAD * thickness) ** 2)):
        own = np.flatnonzero(core == index)
        curve = fit_curve(middles[own], thicknesses[own], cosines[own] + 1j * sines[own], stride)
        steps = np.diff(rungs(curve).mean(1) @ (1, 1j))
        curves[index], quads[index] = curve, tightest_rectangle(curve)
        sizes[index] = abs(steps).sum(), thickness[index]
        angle[index] = np.angle(steps[(len(steps) - 1) // 2] + steps[len(steps) // 2])

    core_area = (sizes[:, 0] - 2 * SHRINK * sizes.min(1)) * (1 - 2 * SHRINK) * sizes[:, 1]
    scores = filled_scores(core, confidence, core_area / stride**2)
    angles = np.degrees(angle).round(2) % 360
    return {"quads": quads, "scores": scores, "curves": curves, "angles": angles}


def _middle_line(cells: Cells, angle: Array, distances: Array, stride: int) -> tuple[Array, Array]:
    """For each cell, the nearest point midway between the text's sides, and the thickness there."""
    top, right, bottom, left = distances
    width, height = left + right, top + bottom
    shift = np.where(width >= height, 0.5j * (bottom - top), 0.5 * (right - left))
    points = (cells[1] + 0.5 + 1j * (cells[0] + 0.5)) * stride
    return points + shift * (np.cos(angle) + 1j * np.sin(angle)), np.minimum(width, height)


def _complex_vote(groups: Array, values: Array, weights: Array) -> Array:
    return vote(groups, values.real, weights) + 1j * vote(groups, values.imag, weights)
