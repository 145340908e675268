"""Muon (Jordan et al. 2024) for convolutions, which Keras's own leaves to AdamW."""

from typing import Any

import keras
from keras import ops

NARROWEST_KERNEL = 16  # channels; the stem, heads and depthwise kernels stay with AdamW


@keras.saving.register_keras_serializable("keras_textdet")
class ConvolutionMuon(keras.optimizers.Muon):
    """Treats a kernel as a matrix from its whole window to its filters."""

    def _should_use_adamw(self, variable: Any) -> bool:
        return len(variable.shape) != 4 or min(variable.shape[2:]) < NARROWEST_KERNEL

    def zeropower_via_newtonschulz5(self, x: Any, steps: int) -> Any:
        return ops.reshape(super().zeropower_via_newtonschulz5(_matrix(x), steps), x.shape)

    def lr_adjust(self, x: Any) -> Any:
        return ops.reshape(super().lr_adjust(_matrix(x)), x.shape)


def _matrix(kernel: Any) -> Any:
    return ops.reshape(kernel, (-1, kernel.shape[-1]))
