"""The score map that every head shares: 1 on the core of each word, and 0 round it."""

import cv2
import numpy as np

from keras_textdet.arrays import Array, Boxes

SHRINK = 0.3  # of a word's thickness, from every side, so that neighbours never touch
FILL_EXPONENT = 0.15

Cells = tuple[Array, Array]  # rows and columns


def margin(thickness: Array | float, stride: int) -> Array:
    """How far a word is shrunk. A core thinner than a cell would fall between the rows."""
    return np.minimum(SHRINK * thickness, (thickness - stride) / 2)


def centres(cells: Cells, stride: int) -> Array:
    return (np.stack(cells[::-1], -1) + 0.5) * stride


def find_cores(score: Array, threshold: float) -> tuple[Cells, Array]:
    """Rows and columns of the cells above a threshold, and the number of each one's core."""
    cells, labels = label_cores(score, threshold)
    return cells, labels[cells] - 1


def label_cores(score: Array, threshold: float) -> tuple[Cells, Array]:
    """The same cells, and a map that numbers the cores from 1."""
    mask = score > threshold
    cells = np.divmod(np.flatnonzero(mask), mask.shape[1])
    return cells, cv2.connectedComponents(mask.view(np.uint8))[1]


def vote(groups: Array, values: Array, weights: Array) -> Array:
    """Each group's weighted mean."""
    return np.bincount(groups, values * weights) / np.bincount(groups, weights)


def box_scores(boxes: Array, confidence: Array, sizes: Array, stride: int) -> Array:
    """Each box's mean confidence, lowered where a few cells claim a large one: it is seldom right.

    `boxes` numbers the box of each cell, and `sizes` holds each box's width and height.
    """
    sizes = sizes.clip(1)
    core_cells = (sizes - 2 * SHRINK * sizes.min(1, keepdims=True)).prod(1) / stride**2
    return filled_scores(boxes, confidence, core_cells)


def filled_scores(boxes: Array, confidence: Array, core_cells: Array) -> Array:
    """The same, given how many cells each box's core should have."""
    filled = np.minimum(np.bincount(boxes) / core_cells, 1)
    return (vote(boxes, confidence, confidence) * filled**FILL_EXPONENT).astype(np.float32)


def no_boxes() -> Boxes:
    return {"quads": np.empty((0, 4, 2), np.float32), "scores": np.empty(0, np.float32)}
