"""Each head's loss, over the targets that its `geometry` module makes."""

import math
from typing import Any

from keras import ops

Tensor = Any
Tensors = dict[str, Tensor]

ANGLE_WEIGHT = 10.0
CROSS_ENTROPY_WEIGHT = 5.0
LARGEST_LOG_DISTANCE = 9.0  # keeps the exponential finite where no target restrains it


def score_loss(truth: Tensor, predicted: Tensor, weight: Tensor) -> Tensor:
    """Dice plus cross-entropy over the batch. Cells of weight 0 play no part."""
    overlap = ops.sum(weight * truth * predicted)
    dice = 1 - (2 * overlap + 1) / (ops.sum(weight * (truth + predicted)) + 1)
    cross_entropy = _weighted_mean(ops.binary_crossentropy(truth, predicted), weight)
    return dice + CROSS_ENTROPY_WEIGHT * cross_entropy


def rbox_loss(targets: Tensors, maps: Tensors) -> Tensor:
    """EAST's loss: the score's, then -log IoU and 1 - cos of the angle error on word cores."""
    angle, distances = _nearest_description(targets["angle"], targets["distances"], maps["angle"])
    truth = ops.exp(distances)
    predicted = ops.exp(ops.minimum(maps["distances"], LARGEST_LOG_DISTANCE))
    shared = _area(ops.minimum(truth, predicted))
    iou = (shared + 1) / (_area(truth) + _area(predicted) - shared + 1)
    box = -ops.log(iou) + ANGLE_WEIGHT * (1 - ops.cos(maps["angle"] - angle))
    score = score_loss(targets["score"], maps["score"], targets["score_weight"])
    return score + _weighted_mean(box, targets["box_weight"])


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


def _weighted_mean(values: Tensor, weight: Tensor) -> Tensor:
    return ops.sum(values * weight) / ops.maximum(ops.sum(weight), 1.0)


LOSSES = {"rbox": rbox_loss}
