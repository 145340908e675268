"""The loss on the score, which every head shares. Each head's `loss` module adds its own."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from keras import ops

from keras_textdet.heads import HEADS
from keras_textdet.replicas import batch_sum

Tensor = Any
Tensors = dict[str, Tensor]

CROSS_ENTROPY_WEIGHT = 5.0
LARGEST_LOG_DISTANCE = 9.0  # keeps the exponential finite where no target restrains it


def detection_loss(
    heads: Sequence[str], targets: Tensors, maps: Tensors, balanced: bool = True
) -> Tensor:
    """The loss on the score, plus each head's own.

    In the papers every cell counts alike. `balanced` lets small words count for more in each cell,
    and adds cross-entropy, which learns faster and leaves scores that are worth a threshold.
    """
    modules = (import_module(f"{HEADS[head].__name__}.loss") for head in heads)
    own = sum(module.loss(targets, maps, balanced) for module in modules)
    return score_loss(targets, maps, balanced) + own


def score_loss(targets: Tensors, maps: Tensors, balanced: bool) -> Tensor:
    """Dice over the batch."""
    truth, predicted = targets["score"], maps["score"]
    weight = targets["score_weight"] if balanced else ops.sign(targets["score_weight"])
    overlap = batch_sum(weight * truth * predicted)
    loss = 1 - (2 * overlap + 1) / (batch_sum(weight * (truth + predicted)) + 1)
    if balanced:
        cross_entropy = ops.binary_crossentropy(truth, predicted)
        loss += CROSS_ENTROPY_WEIGHT * weighted_mean(cross_entropy, weight)
    return loss


def mean_over_cores(values: Tensor, targets: Tensors, balanced: bool) -> Tensor:
    return weighted_mean(
        values, targets["box_weight"] if balanced else ops.sign(targets["box_weight"])
    )


def pixel_distances(logarithms: Tensor) -> Tensor:
    return ops.exp(ops.minimum(logarithms, LARGEST_LOG_DISTANCE))


def weighted_mean(values: Tensor, weight: Tensor) -> Tensor:
    return batch_sum(values * weight) / ops.maximum(batch_sum(weight), 1.0)
