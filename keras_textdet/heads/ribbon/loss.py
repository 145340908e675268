"""The loss on words, lines and the direction of reading."""

from keras import ops

from keras_textdet.heads.loss import Tensor, Tensors, score_loss, weighted_mean
from keras_textdet.heads.rbox.loss import loss as rbox_loss
from keras_textdet.heads.ribbon.targets import LINE

LINE_WEIGHT = 0.7
DIRECTION_WEIGHT = 1.0


def loss(targets: Tensors, maps: Tensors, balanced: bool) -> Tensor:
    """A squared error on the direction makes its length the network's confidence in it."""
    lines = _of_lines(targets), _of_lines(maps), balanced
    error = ops.sum(ops.square(maps["direction"] - targets["direction"]), -1, keepdims=True)
    return (
        rbox_loss(targets, maps, balanced)
        + LINE_WEIGHT * (score_loss(*lines) + rbox_loss(*lines))
        + DIRECTION_WEIGHT * weighted_mean(error, targets["direction_weight"])
    )


def _of_lines(tensors: Tensors) -> Tensors:
    return {
        name.removeprefix(LINE): each for name, each in tensors.items() if name.startswith(LINE)
    }
