"""Polygons to targets. Points and vectors are complex, so that a product rotates them."""

from typing import NamedTuple

import numpy as np

from keras_textdet.arrays import Array, Maps, Polygon
from keras_textdet.geometry.ribbons import rungs
from keras_textdet.heads.cores import margin
from keras_textdet.heads.labels import THINNEST_WORD, TYPICAL_WORD_AREA, Labels
from keras_textdet.heads.ribbon.outlines import as_ribbon
from keras_textdet.media.drawing import fill

LINE = "line_"  # what the names of the lines' maps start with
CHANNELS = {
    "distances": 4,
    "angle": 1,
    "line_score": 1,
    "line_distances": 4,
    "line_angle": 1,
    "direction": 2,
}
REACH = 4.0
GAP_WEIGHT = 4.0  # a few cells part two words, and one wrong cell joins them
LEAST_LENGTH_SHOWN = 0.6  # in thicknesses; any less of a text that the picture cuts is don't-care


class Stretches(NamedTuple):
    """The straight pieces of ribbons. `before` and `after` are the lengths of the rest."""

    label: Array
    start: Array
    heading: Array
    length: Array
    thicknesses: Array  # at the start and at the end
    before: Array
    after: Array


def encode(labels: Labels) -> Maps:
    """With no lines given, each word is a line of its own."""
    words = _draw(labels, GAP_WEIGHT)
    lines = _draw(labels.lines) if labels.lines else dict(words)
    by_word = words["direction_weight"] > 0
    for name in ("direction", "direction_weight"):
        words[name] = np.where(by_word, words[name], lines.pop(name))
    return words | {LINE + name: values for name, values in lines.items()}


def _draw(labels: Labels, gap_weight: float = 1.0) -> Maps:
    grid = labels.shape[0] // labels.stride, labels.shape[1] // labels.stride
    counts = {"distances": 4, "direction": 2}
    names = ["score", "score_weight", "box_weight", "angle", "direction_weight", *counts]
    targets = {name: np.zeros((*grid, counts.get(name, 1)), np.float32) for name in names}

    rows = list(zip(labels.polygons, labels.ignored, labels.directed, strict=True))
    unknown = np.zeros(grid, np.uint8)
    fill(unknown, [polygon / labels.stride for polygon, ignored, _ in rows if ignored])
    targets["score_weight"][unknown == 0] = 1
    if ribbons := [p if directed else as_ribbon(p) for p, ignored, directed in rows if not ignored]:
        directed = labels.directed[~labels.ignored]
        _draw_ribbons(targets, _stretches(ribbons), directed, labels.stride, gap_weight)
    return targets


def _stretches(ribbons: list[Polygon]) -> Stretches:
    tops, bottoms = (np.concatenate([rungs(ribbon) for ribbon in ribbons]) @ (1, 1j)).T
    owner = np.arange(len(ribbons)).repeat([len(ribbon) // 2 for ribbon in ribbons])
    middles, downs = (tops + bottoms) / 2, bottoms - tops
    first = np.flatnonzero((owner[1:] == owner[:-1]) & (middles[1:] != middles[:-1]))
    label, steps = owner[first], middles[first + 1] - middles[first]
    length, heading = abs(steps), steps / abs(steps)
    ends = np.stack([downs[first], downs[first + 1]]) / heading

    # A slanted end reaches as far as its farther corner.
    opening, closing = np.searchsorted(label, label), np.searchsorted(label, label, "right") - 1
    arcs, slants = length.cumsum(), abs(ends.real) / 2
    before = (arcs - length) - (arcs - length)[opening] + slants[0, opening]
    after = arcs[closing] - arcs + slants[1, closing]
    return Stretches(label, middles[first], heading, length, abs(ends.imag).T, before, after)


def _draw_ribbons(
    targets: Maps, stretches: Stretches, directed: Array, stride: int, gap_weight: float
) -> None:
    grid = targets["score"].shape[:2]
    rows, columns, near = _cells_near(stretches, grid, stride)
    label, start, heading, length, thicknesses, before, after = (each[near] for each in stretches)
    points = (columns + 0.5 + 1j * (rows + 0.5)) * stride
    along, across = ((points - start) / heading)[:, None].view(float).T
    thickness = thicknesses[:, 0] + np.diff(thicknesses)[:, 0] * (along / length).clip(0, 1)
    whole = before + length + after
    sides = np.stack(
        [thickness / 2 + across, after + length - along, thickness / 2 - across, before + along]
    )
    margins = margin(np.stack([thickness, np.minimum(thickness, whole)] * 2), stride)
    overshoot = np.maximum(-along, along - length)  # into the wedge that a bend leaves
    inside = np.flatnonzero((sides >= np.minimum(margins, 0)).all(0) & (overshoot < thickness / 2))

    # Where labels overlap the smaller has the cell, and of its stretches the nearest.
    areas = np.bincount(stretches.label, stretches.length * stretches.thicknesses.mean(1))
    inside = inside[np.lexsort((overshoot[inside], label[inside], areas[label[inside]]))]
    own = inside[np.unique((rows * grid[1] + columns)[inside], return_index=True)[1]]
    rows, columns, label, points, heading, across, thickness, whole = (
        each[own] for each in (rows, columns, label, points, heading, across, thickness, whole)
    )
    sides, size = sides[:, own], np.multiply(grid[::-1], stride)
    depth, deepest = (sides - margins[:, own]).min(0), np.full(len(directed), -np.inf)
    np.maximum.at(deepest, label, depth)
    is_core = depth >= np.minimum(deepest[label], 0)  # a small core may lie between the cells

    is_text = targets["score_weight"][..., 0] == 0
    is_text[rows, columns] = True
    is_gap = ~is_core & _is_at_an_end(sides, margins[:, own])
    is_gap &= _looked_up(is_text, (points + _past_the_end(sides) * heading) / stride)

    for end, way in ((1, heading), (3, -heading)):
        sides[end] = np.min([sides[end], _room(points, way, size), REACH * thickness], 0)
    is_shown = (
        (thickness >= THINNEST_WORD)
        & (sides[1] + sides[3] >= LEAST_LENGTH_SHOWN * np.minimum(thickness, whole))
        & (_room(points, 1j * heading, size) + across >= thickness / 4)
        & (_room(points, -1j * heading, size) - across >= thickness / 4)
    )
    # A long text weighs what a word of its thickness does, or lines would count for little.
    balance = np.sqrt(TYPICAL_WORD_AREA / (thickness * np.minimum(whole, REACH * thickness) + 1))
    balance = balance.clip(0.25, 1.5) * np.where(is_gap, gap_weight, 1)
    targets["score_weight"][rows, columns, 0] = is_shown * balance

    core = is_core & is_shown
    cells, label, heading = (rows[core], columns[core]), label[core], heading[core]
    turns = np.rint(np.angle(heading) / (np.pi / 2)).astype(int)
    renamed = np.take_along_axis(sides[:, core], (np.arange(4)[:, None] - turns) % 4, 0)
    weight = 1 / np.sqrt(np.bincount(label)[label, None])
    targets["score"][cells], targets["box_weight"][cells] = 1, weight
    targets["distances"][cells] = np.log(renamed.T.clip(0.5))
    targets["angle"][cells] = (np.angle(heading) - turns * np.pi / 2)[:, None]
    targets["direction"][cells] = heading[:, None].view(float)
    targets["direction_weight"][cells] = weight * directed[label, None]


def _is_at_an_end(sides: Array, margins: Array) -> Array:
    """Which cells lie between an end of their text and its core."""
    return (sides[::2] >= margins[::2] / 2).all(0) & (sides[1::2].min(0) < margins[1])


def _past_the_end(sides: Array) -> Array:
    """How far ahead of each cell a neighbour would be: half a thickness past the nearer end."""
    top, ahead, bottom, behind = sides
    return np.where(ahead < behind, 1, -1) * (np.minimum(ahead, behind) + (top + bottom) / 2)


def _looked_up(mask: Array, points: Array) -> Array:
    """The mask at each point, and False outside it."""
    rows = np.floor(points.imag).astype(int).clip(-1, mask.shape[0])
    columns = np.floor(points.real).astype(int).clip(-1, mask.shape[1])
    return np.pad(mask, 1)[rows + 1, columns + 1]


def _cells_near(
    stretches: Stretches, grid: tuple[int, ...], stride: int
) -> tuple[Array, Array, Array]:
    """The row and column of each cell in a stretch's bounding box, and that stretch's index."""
    ends = stretches.start + np.outer([0, 1], stretches.heading * stretches.length)
    ends = np.stack([ends.imag, ends.real], -1)
    room = 0.75 * stretches.thicknesses.max(1, keepdims=True)
    first = ((ends.min(0) - room) // stride).clip(0, grid).astype(int)
    sizes = ((ends.max(0) + room) // stride + 1).clip(0, grid).astype(int) - first
    counts = sizes.prod(1)
    near = np.arange(len(counts)).repeat(counts)
    rows, columns = np.divmod(
        np.arange(len(near)) - (counts.cumsum() - counts)[near], sizes[near, 1]
    )
    return rows + first[near, 0], columns + first[near, 1], near


def _room(points: Array, way: Array, size: Array) -> Array:
    """How far each point can go its way before it leaves the picture."""
    across, down = (
        np.where(step > 0, side - place, place) / np.maximum(abs(step), 1e-9)
        for place, step, side in (
            (points.real, way.real, size[0]),
            (points.imag, way.imag, size[1]),
        )
    )
    return np.minimum(across, down)
