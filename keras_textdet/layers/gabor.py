"""Gabor convolution (Luan et al. 2018)."""

from typing import Any

import keras
import numpy as np
from keras import ops

from keras_textdet.arrays import Array

SIGMA = np.pi


def gabor_bank(size: int, orientations: int = 4, scale: int = 1) -> Array:
    """Masks from 0 to 1, as (size, size, orientations). Waves grow longer with `scale`."""
    if size == 1:
        return np.ones((1, 1, orientations), np.float32)
    y, x = np.indices((size, size))[..., None] - (size - 1) / 2
    theta = np.arange(orientations) * np.pi / orientations
    k = np.pi / 2 / np.sqrt(2) ** (scale - 1)
    envelope = np.exp(-(k**2) * (x**2 + y**2) / (2 * SIGMA**2))
    bank = envelope * (
        np.cos(k * (x * np.cos(theta) + y * np.sin(theta))) - np.exp(-(SIGMA**2) / 2)
    )
    return ((bank - bank.min((0, 1))) / np.ptp(bank, axis=(0, 1))).astype(np.float32)


@keras.saving.register_keras_serializable("keras_textdet")
class GaborConv2D(keras.Layer):
    """A convolution without bias, in which each learned filter gives a channel per orientation.

    Args:
        filters: How many are learned. The output has `filters * orientations` channels.
        kernel_size: An odd number.
        strides: As for `Conv2D`.
        padding: "same" or "valid".
        orientations: How many Gabor masks each filter is multiplied by.
        scale: Of the masks, from 1 for the first layers to 4 for the deepest.
        repeat_input: Treat the input as repeated once per orientation, as a first layer does.
    """

    def __init__(
        self,
        filters: int,
        kernel_size: int = 3,
        strides: int = 1,
        padding: str = "same",
        orientations: int = 4,
        scale: int = 1,
        repeat_input: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if kernel_size % 2 == 0:
            raise ValueError(f"kernel_size must be odd; received {kernel_size!r}")
        self.filters, self.kernel_size = filters, kernel_size
        self.strides, self.padding = strides, padding
        self.orientations, self.scale, self.repeat_input = orientations, scale, repeat_input

    def build(self, input_shape: tuple[Any, ...]) -> None:
        self._channels = input_shape[-1]
        inputs = self._channels * (self.orientations if self.repeat_input else 1)
        shape = (self.kernel_size, self.kernel_size, inputs, self.filters)
        self.kernel = self.add_weight(shape=shape, initializer="glorot_uniform", name="kernel")

    def modulated_kernel(self) -> Any:
        """The plain kernel that this layer amounts to."""
        size = self.kernel_size
        # Summing the weights of repeated channels is cheaper than repeating the channels.
        kernel = ops.sum(
            ops.reshape(self.kernel, (size, size, -1, self._channels, self.filters)), 2
        )
        bank = ops.cast(gabor_bank(size, self.orientations, self.scale), kernel.dtype)
        masked = kernel[..., None] * bank[:, :, None, None]
        return ops.reshape(masked, (size, size, self._channels, -1))

    def call(self, x: Any) -> Any:
        return ops.conv(x, self.modulated_kernel(), self.strides, self.padding)

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(self._plain().compute_output_shape(input_shape))

    def folded(self) -> keras.layers.Conv2D:
        """An equal `Conv2D`, for export."""
        plain = self._plain()
        plain.build((None, None, None, self._channels))
        plain.kernel.assign(self.modulated_kernel())
        return plain

    def _plain(self) -> keras.layers.Conv2D:
        return keras.layers.Conv2D(
            self.filters * self.orientations,
            self.kernel_size,
            self.strides,
            self.padding,
            use_bias=False,
            dtype=self.dtype_policy,
            name=self.name,
        )

    def get_config(self) -> dict[str, Any]:
        names = "filters kernel_size strides padding orientations scale repeat_input".split()
        return super().get_config() | {name: getattr(self, name) for name in names}


def oriented_conv(
    channels: int,
    kernel: int,
    stride: int = 1,
    padding: str = "same",
    *,
    gabor: bool,
    orientations: int,
    scale: int,
    repeat_input: bool = False,
    name: str,
) -> keras.Layer:
    """A Gabor convolution with that many output channels, or the plain one in its place."""
    if not gabor:
        return keras.layers.Conv2D(channels, kernel, stride, padding, use_bias=False, name=name)
    filters = channels // orientations
    return GaborConv2D(
        filters, kernel, stride, padding, orientations, scale, repeat_input, name=name
    )
