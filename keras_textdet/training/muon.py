"""Muon (Jordan et al. 2024) for convolutions, which Keras's own leaves to AdamW."""

from typing import Any

import keras
from keras import ops

from keras_textdet import replicas

NARROWEST_KERNEL = 16  # channels; the stem, heads and depthwise kernels stay with AdamW


@keras.saving.register_keras_serializable("keras_textdet")
class ConvolutionMuon(keras.optimizers.Muon):
    """Treats a kernel as a matrix from its whole window to its filters."""

    def _should_use_adamw(self, variable: Any) -> bool:
        return len(variable.shape) != 4 or min(variable.shape[2:]) < NARROWEST_KERNEL

    def zeropower_via_newtonschulz5(self, x: Any, steps: int) -> Any:
        """Keras's iteration, run on the small Gram matrix: a third of the time on a 3x3 kernel."""
        if replicas.accelerators():  # their products keep too few bits for the Gram matrix
            return ops.reshape(super().zeropower_via_newtonschulz5(_matrix(x), steps), x.shape)
        matrix = _matrix(x) / (ops.sqrt(ops.sum(ops.square(x))) + 1e-7)
        is_tall = matrix.shape[0] > matrix.shape[1]
        gram = ops.einsum("ki,kj->ij" if is_tall else "ik,jk->ij", matrix, matrix)
        identity = product = ops.eye(gram.shape[0])
        for _ in range(steps):
            factor = self.muon_a * identity + self.muon_b * gram + self.muon_c * gram @ gram
            product, gram = product @ factor, factor @ gram @ factor
        return ops.reshape(matrix @ product if is_tall else product @ matrix, x.shape)

    def lr_adjust(self, x: Any) -> Any:
        return ops.reshape(super().lr_adjust(_matrix(x)), x.shape)


def _matrix(kernel: Any) -> Any:
    return ops.reshape(kernel, (-1, kernel.shape[-1]))
