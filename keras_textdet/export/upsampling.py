"""Upsampling that never reads a tensor's shape: one that does is left out of XNNPACK's graph."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers


def shapeless_upsampling(layer: Any) -> Any:
    """An equal layer that ends in a depth-to-space, where there is one; or else `layer`."""
    if type(layer) is layers.UpSampling2D:
        if layer.interpolation == "nearest" and layer.size[0] == layer.size[1] > 1:
            return _Repeat(layer.size[0], name=layer.name)
    elif type(layer) is layers.Conv2DTranspose and _scales_evenly(layer):
        return _SubpixelConvolution(layer, name=layer.name)
    return layer


def _scales_evenly(layer: layers.Conv2DTranspose) -> bool:
    return (
        (layer.padding == "same" or layer.kernel_size == layer.strides)
        and layer.strides[0] == layer.strides[1]
        and layer.kernel_size[0] == layer.kernel_size[1]
        and layer.dilation_rate == (1, 1)
        and layer.output_padding is None
    )


class _Repeat(keras.Layer):
    def __init__(self, factor: int, name: str) -> None:
        super().__init__(name=name)
        self.factor = factor

    def call(self, x: Any) -> Any:
        return tf.nn.depth_to_space(tf.concat([x] * self.factor**2, -1), self.factor)

    def compute_output_shape(self, shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return shape[0], None, None, shape[3]


class _SubpixelConvolution(keras.Layer):
    """A transposed convolution, as a plain one with channels for each place in an enlarged cell."""

    def __init__(self, transposed: layers.Conv2DTranspose, name: str) -> None:
        super().__init__(name=name)
        kernel, *bias = transposed.get_weights()
        size, _, self.filters, channels = kernel.shape
        self.factor, self.activation = transposed.strides[0], transposed.activation

        # Place p of an enlarged cell sees the cell d away through tap p + cropped - factor * d.
        cropped = max(size - self.factor, 0) // 2
        before, after = (size - 1 - cropped) // self.factor, -(-cropped // self.factor)
        taps = np.arange(self.factor) + cropped - self.factor * np.c_[-before : after + 1]
        taps[(taps < 0) | (taps >= size)] = size  # a row of zeros
        kernel = np.pad(kernel, [(0, 1), (0, 1), (0, 0), (0, 0)])
        spread = kernel[taps[:, None, :, None], taps[None, :, None, :]]
        self._kernel = np.moveaxis(spread, -1, 2).reshape(len(taps), len(taps), channels, -1)
        self._bias = np.tile(sum(bias, np.zeros(self.filters, np.float32)), self.factor**2)
        self._rim = before, after

    def call(self, x: Any) -> Any:
        if self._rim[0] == self._rim[1]:
            x = tf.nn.conv2d(x, self._kernel, 1, "SAME")
        else:
            x = tf.pad(x, [(0, 0), self._rim, self._rim, (0, 0)])
            x = tf.nn.conv2d(x, self._kernel, 1, "VALID")
        x = tf.nn.bias_add(x, self._bias)
        return self.activation(tf.nn.depth_to_space(x, self.factor) if self.factor > 1 else x)

    def compute_output_shape(self, shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return shape[0], None, None, self.filters
