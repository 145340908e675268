"""The loss on corners."""

from keras import ops

from keras_textdet.heads.loss import Tensor, Tensors, mean_over_cores
from keras_textdet.heads.quad.targets import UNIT


def loss(targets: Tensors, maps: Tensors, balanced: bool) -> Tensor:
    """EAST's, for each cell: smooth L1 over 8 shortest edges, from the best first corner."""
    truth, predicted = targets["corners"] * UNIT, maps["corners"] * UNIT
    squares = ops.square(truth - ops.roll(truth, 2, -1))
    shortest = ops.sqrt(ops.min(squares[..., ::2] + squares[..., 1::2], -1, keepdims=True))
    errors = ops.abs(ops.stack([ops.roll(truth, 2 * turn, -1) - predicted for turn in range(4)]))
    smooth = ops.where(errors < 1, errors**2 / 2, errors - 0.5)
    cells = ops.min(ops.sum(smooth, -1, keepdims=True), 0) / (8 * ops.maximum(shortest, 1.0))
    return mean_over_cores(cells, targets, balanced)
