"""The loss on proposals."""

from keras import ops

from keras_textdet.heads.loss import Tensor, Tensors, mean_over_cores, pixel_distances


def loss(targets: Tensors, maps: Tensors, balanced: bool) -> Tensor:
    """AFCTPN's, for each cell: -log IoU in one dimension, on the pairs that describe its text."""
    vertical = _span_loss(targets["vertical"], maps["vertical"])
    if "upright" not in maps:
        return mean_over_cores(vertical, targets, balanced)
    upright = targets["upright"]
    horizontal = _span_loss(targets["horizontal"], maps["horizontal"])
    direction = ops.binary_crossentropy(upright, maps["upright"])
    cells = ops.sign(1 - upright) * vertical + ops.sign(upright) * horizontal + direction
    return mean_over_cores(cells, targets, balanced)


def _span_loss(log_truth: Tensor, log_predicted: Tensor) -> Tensor:
    truth, predicted = ops.exp(log_truth), pixel_distances(log_predicted)
    shared = ops.sum(ops.minimum(truth, predicted), -1, keepdims=True)
    union = ops.sum(ops.maximum(truth, predicted), -1, keepdims=True)
    return -ops.log((shared + 1e-3) / (union + 1e-3))
