"""Each head's loss, over the targets that its `geometry` module makes."""

import math
from collections.abc import Sequence
from typing import Any

from keras import ops

from keras_textdet.geometry import quad
from keras_textdet.training.distribution import batch_sum

Tensor = Any
Tensors = dict[str, Tensor]

ANGLE_WEIGHT = 10.0
CROSS_ENTROPY_WEIGHT = 5.0
LARGEST_LOG_DISTANCE = 9.0  # keeps the exponential finite where no target restrains it


def detection_loss(
    heads: Sequence[str], targets: Tensors, maps: Tensors, balanced: bool = True
) -> Tensor:
    """Dice on the score over the batch, plus each head's loss on the cores of words.

    In the papers every cell counts alike. `balanced` lets small words count for more in each cell,
    and adds cross-entropy, which learns faster and leaves scores that are worth a threshold.
    """
    truth, predicted = targets["score"], maps["score"]
    weight, box_weight = targets["score_weight"], targets["box_weight"]
    if not balanced:
        weight, box_weight = ops.sign(weight), ops.sign(box_weight)
    overlap = batch_sum(weight * truth * predicted)
    loss = 1 - (2 * overlap + 1) / (batch_sum(weight * (truth + predicted)) + 1)
    if balanced:
        cross_entropy = ops.binary_crossentropy(truth, predicted)
        loss += CROSS_ENTROPY_WEIGHT * _weighted_mean(cross_entropy, weight)
    return loss + _weighted_mean(sum(BOX_LOSSES[head](targets, maps) for head in heads), box_weight)


def rbox_loss(targets: Tensors, maps: Tensors) -> Tensor:
    """EAST's, for each cell: -log IoU, and 1 - cos of the angle's error."""
    angle, distances = _nearest_description(targets["angle"], targets["distances"], maps["angle"])
    truth = ops.exp(distances)
    predicted = ops.exp(ops.minimum(maps["distances"], LARGEST_LOG_DISTANCE))
    shared = _area(ops.minimum(truth, predicted))
    iou = (shared + 1) / (_area(truth) + _area(predicted) - shared + 1)
    return -ops.log(iou) + ANGLE_WEIGHT * (1 - ops.cos(maps["angle"] - angle))


def quad_loss(targets: Tensors, maps: Tensors) -> Tensor:
    """EAST's, for each cell: smooth L1 over 8 shortest edges, from the best first corner."""
    truth, predicted = targets["corners"] * quad.UNIT, maps["corners"] * quad.UNIT
    squares = ops.square(truth - ops.roll(truth, 2, -1))
    shortest = ops.sqrt(ops.min(squares[..., ::2] + squares[..., 1::2], -1, keepdims=True))
    errors = ops.abs(ops.stack([ops.roll(truth, 2 * turn, -1) - predicted for turn in range(4)]))
    smooth = ops.where(errors < 1, errors**2 / 2, errors - 0.5)
    return ops.min(ops.sum(smooth, -1, keepdims=True), 0) / (8 * ops.maximum(shortest, 1.0))


def proposals_loss(targets: Tensors, maps: Tensors) -> Tensor:
    """AFCTPN's, for each cell: -log IoU in one dimension, on the pairs that describe its text."""
    vertical = _span_loss(targets["vertical"], maps["vertical"])
    if "upright" not in maps:
        return vertical
    upright = targets["upright"]
    horizontal = _span_loss(targets["horizontal"], maps["horizontal"])
    direction = ops.binary_crossentropy(upright, maps["upright"])
    return ops.sign(1 - upright) * vertical + ops.sign(upright) * horizontal + direction


def _span_loss(log_truth: Tensor, log_predicted: Tensor) -> Tensor:
    truth, predicted = ops.exp(log_truth), ops.exp(ops.minimum(log_predicted, LARGEST_LOG_DISTANCE))
    shared = ops.sum(ops.minimum(truth, predicted), -1, keepdims=True)
    union = ops.sum(ops.maximum(truth, predicted), -1, keepdims=True)
    return -ops.log((shared + 1e-3) / (union + 1e-3))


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
    return batch_sum(values * weight) / ops.maximum(batch_sum(weight), 1.0)


BOX_LOSSES = {"rbox": rbox_loss, "quad": quad_loss, "proposals": proposals_loss}
