"""The loss on rotated boxes."""

import math

from keras import ops

from keras_textdet.heads.loss import Tensor, Tensors, mean_over_cores, pixel_distances

ANGLE_WEIGHT = 10.0


def loss(targets: Tensors, maps: Tensors, balanced: bool) -> Tensor:
    """EAST's, for each cell: -log IoU, and 1 - cos of the angle's error."""
    angle, distances = _nearest_description(targets["angle"], targets["distances"], maps["angle"])
    truth = ops.exp(distances)
    predicted = pixel_distances(maps["distances"])
    shared = _area(ops.minimum(truth, predicted))
    iou = (shared + 1) / (_area(truth) + _area(predicted) - shared + 1)
    cells = -ops.log(iou) + ANGLE_WEIGHT * (1 - ops.cos(maps["angle"] - angle))
    return mean_over_cores(cells, targets, balanced)


def _nearest_description(angle: Tensor, distances: Tensor, guess: Tensor) -> tuple[Tensor, Tensor]:
    """A box turned by a right angle, its sides renamed, is the same box: accept the nearest.

    Without this, text near 45 degrees has two right answers and learns their useless average.
    """
    clockwise, anticlockwise = guess - angle > math.pi / 4, angle - guess > math.pi / 4
    turns = ops.cast(clockwise, "float32") - ops.cast(anticlockwise, "float32")
    renamed = ops.where(clockwise, ops.roll(distances, -1, -1), ops.roll(distances, 1, -1))
    return angle + turns * math.pi / 2, ops.where(turns == 0, distances, renamed)


def _area(distances: Tensor) -> Tensor:
    top, right, bottom, left = ops.split(distances, 4, -1)
    return (top + bottom) * (left + right)
