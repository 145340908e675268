"""Maps to quads."""

from typing import NamedTuple

import numpy as np

from keras_textdet.arrays import Array, Boxes, Maps, Quads
from keras_textdet.geometry.polygons import axes, rectangle
from keras_textdet.heads import cores
from keras_textdet.heads.cores import vote

SUPPRESSION_OVERLAP = 0.3
CONNECTION_OVERLAP = 0.4
WIDEST_GAP = 0.2  # of a proposal's height; the cores of neighbouring words are 0.6 apart or more
SLOPE_DAMPING = 0.003  # of the height squared; a chain much shorter than it is high has no slope


class Proposals(NamedTuple):
    """Upright strips, one cell wide, sorted by column and then from the top."""

    columns: Array
    spans: Array  # top and bottom, in pixels
    weights: Array


def decode(maps: Maps, stride: int, core_threshold: float) -> Boxes:
    """Quads and scores. Each connected core decides as one whether it is upright."""
    score = maps["score"][..., 0]
    (rows, columns), core = cores.find_cores(score, core_threshold)
    upright = np.zeros(len(core), bool)
    if "upright" in maps and len(core):
        upright = vote(core, maps["upright"][rows, columns, 0], score[rows, columns])[core] > 0.5

    quads, scores = _read(score, maps["vertical"], (rows[~upright], columns[~upright]), stride)
    if upright.any():
        cells = columns[upright], rows[upright]
        turned, more = _read(score.T, maps["horizontal"].swapaxes(0, 1), cells, stride)
        quads = np.concatenate([quads, turned[:, [0, 3, 2, 1], ::-1]])
        scores = np.concatenate([scores, more])
    return {"quads": quads, "scores": scores}


def _read(
    score: Array, distances: Array, cells: tuple[Array, Array], stride: int
) -> tuple[Quads, Array]:
    if not len(cells[0]):
        return np.empty((0, 4, 2), np.float32), np.empty(0, np.float32)
    order = np.lexsort(cells)
    cells = cells[0][order], cells[1][order]
    kept, survivor = suppress(propose(score, distances, cells, stride))
    chain = connect(kept, stride)
    quads, sizes = _fit(kept, chain, cores.centres(cells, stride), chain[survivor], stride)
    return quads, cores.box_scores(chain[survivor], score[cells], sizes, stride)


def propose(score: Array, distances: Array, cells: tuple[Array, Array], stride: int) -> Proposals:
    """A proposal for each of the cells, which are sorted by column and then by row."""
    spans = cores.centres(cells, stride)[:, 1:] + np.exp(distances[cells]) * (-1, 1)
    return Proposals(cells[1], spans, score[cells])


def suppress(proposals: Proposals) -> tuple[Proposals, Array]:
    """Non-maximum suppression: the proposals kept, and the one that each was merged into.

    Proposals overlap only within a column, where they are in order, so each meets only the next.
    The one kept is the weighted mean of those that it suppresses, which is steadier than the best.
    """
    columns, spans, weights = proposals
    first = np.ones(len(columns), bool)
    first[1:] = (np.diff(columns) > 0) | (_overlap(spans[:-1], spans[1:]) < SUPPRESSION_OVERLAP)
    survivor = first.cumsum() - 1
    merged = np.stack([vote(survivor, edge, weights) for edge in spans.T], -1)
    return Proposals(columns[first], merged, np.bincount(survivor, weights)), survivor


def connect(proposals: Proposals, stride: int) -> Array:
    """Numbers the chains. A proposal joins those that it overlaps in the next few columns."""
    columns, spans, _ = proposals
    reach = 1 + (WIDEST_GAP * np.diff(spans)[:, 0] / stride).astype(int)
    lefts = np.repeat(np.arange(len(columns)), reach)
    steps = 1 + np.arange(len(lefts)) - np.repeat(reach.cumsum() - reach, reach)
    # With the columns laid end to end, one search finds the nearest above and below in any of them.
    column_length = np.ptp(spans) + 1
    places = columns * column_length + spans.mean(1)
    order = np.argsort(places, kind="stable")
    below = np.searchsorted(places[order], places[lefts] + steps * column_length)
    rights = order.take(np.concatenate([below - 1, below]), mode="clip")
    lefts, steps = np.tile(lefts, 2), np.tile(steps, 2)
    linked = columns[rights] == columns[lefts] + steps
    linked &= _overlap(spans[lefts], spans[rights]) > CONNECTION_OVERLAP
    return _components(len(columns), lefts[linked], rights[linked])


def _components(count: int, firsts: Array, seconds: Array) -> Array:
    """Numbers the connected parts of a graph: hang each root on a lower one, flatten, repeat."""
    root = np.arange(count)
    while (root[firsts] != root[seconds]).any():
        ends = root[firsts], root[seconds]
        np.minimum.at(root, np.maximum(*ends), np.minimum(*ends))
        while (root != root[root]).any():
            root = root[root]
    return np.unique(root, return_inverse=True)[1]


def _overlap(first: Array, second: Array) -> Array:
    """The IoU of spans, pair by pair; negative where they are apart."""
    lower, higher = np.minimum(first, second), np.maximum(first, second)
    return (lower[:, 1] - higher[:, 0]) / (higher[:, 1] - lower[:, 0])


def _fit(
    proposals: Proposals, chain: Array, points: Array, point_chain: Array, stride: int
) -> tuple[Quads, Array]:
    """Each chain's box and size: a line through its proposals, as long as its cells reach."""
    columns, spans, weights = proposals
    x, y = (columns + 0.5) * stride, spans.mean(1)
    middle = np.stack([vote(chain, x, weights), vote(chain, y, weights)], -1)
    x, y = x - middle[chain, 0], y - middle[chain, 1]
    span = vote(chain, np.diff(spans)[:, 0], weights)
    spread = vote(chain, x * x, weights) + SLOPE_DAMPING * span**2
    angle = np.arctan(vote(chain, x * y, weights) / spread)
    direction, height = axes(angle)[:, 0], span * np.cos(angle)

    along = np.einsum("ij,ij->i", points - middle[point_chain], direction[point_chain])
    start, end = np.full(len(middle), np.inf), np.full(len(middle), -np.inf)
    np.minimum.at(start, point_chain, along)
    np.maximum.at(end, point_chain, along)
    length = end - start + stride
    # The ends get back what shrinking took: 0.3 of the height, or of the width if that is less.
    length += 2 * cores.margin(np.minimum(height, length / (1 - 2 * cores.SHRINK)), stride)
    middle += direction * (start + end)[:, None] / 2

    sizes = np.stack([length, height], -1)
    steep = abs(angle) > np.pi / 4  # its top left corner is then another one
    sizes[steep], angle[steep] = (
        sizes[steep, ::-1],
        angle[steep] - np.sign(angle[steep]) * np.pi / 2,
    )
    corners = rectangle(-0.5, -0.5, 0.5, 0.5) * sizes[:, None] @ axes(angle)
    return (corners + middle[:, None]).astype(np.float32), sizes
