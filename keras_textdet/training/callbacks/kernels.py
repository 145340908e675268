"""Faster kernels for stock layers while TensorFlow trains."""

from collections.abc import Callable
from functools import partial
from typing import Any

import keras

from keras_textdet.layers.nesting import named_layers


class _KernelSwap(keras.callbacks.Callback):
    """Gives the layers that `suit` another `call` for the length of `fit`. None of it is saved."""

    def __init__(self, suits: Callable[[keras.Layer], bool], call: Callable[..., Any]) -> None:
        super().__init__()
        self._suits, self._call = suits, call

    def on_train_begin(self, logs: Any = None) -> None:
        on_tensorflow = keras.backend.backend() == "tensorflow"
        layers = named_layers(self.model).values() if on_tensorflow else ()
        self._stock_calls = {layer: layer.call for layer in layers if self._suits(layer)}
        for layer, stock_call in self._stock_calls.items():
            layer.call = partial(self._call, layer, stock_call)

    def on_train_end(self, logs: Any = None) -> None:
        for layer, stock_call in self._stock_calls.items():
            layer.call = stock_call


class FusedBatchNorm(_KernelSwap):
    """Trains `BatchNormalization` with TensorFlow's fused kernel.

    Keras spells the layer out in element-wise ops, which take half of a mobile model's step on a
    CPU.
    """

    def __init__(self) -> None:
        super().__init__(_fusable, _fused_call)


class WideDepthwise(_KernelSwap):
    """Keeps the gradient of depthwise kernels wider than 3 from oneDNN, which is slow at it."""

    def __init__(self) -> None:
        super().__init__(_is_wide_depthwise, _depthwise_call)


def _fusable(layer: keras.Layer) -> bool:
    return (
        type(layer) is keras.layers.BatchNormalization
        and layer.input_spec.ndim == 4
        and layer.axis in (-1, 3)
        and layer.scale
        and layer.center
        and not layer.synchronized
    )


def _fused_call(layer: Any, stock_call: Any, x: Any, training: Any = None, mask: Any = None) -> Any:
    import tensorflow as tf

    if not training:
        return stock_call(x, training=training, mask=mask)
    normalise = partial(
        tf.compat.v1.nn.fused_batch_norm,
        x,
        layer.gamma.value,
        layer.beta.value,
        epsilon=layer.epsilon,
    )
    if not layer.trainable:
        return normalise(layer.moving_mean.value, layer.moving_variance.value, is_training=False)[0]
    y, mean, variance = normalise()
    for average, value in ((layer.moving_mean, mean), (layer.moving_variance, variance)):
        average.assign(average * layer.momentum + value * (1 - layer.momentum))
    return y


def _is_wide_depthwise(layer: keras.Layer) -> bool:
    return (
        type(layer) is keras.layers.DepthwiseConv2D
        and layer.kernel_size[1] > 3
        and layer.data_format == "channels_last"
        and layer.dilation_rate == (1, 1)
        and (layer.padding == "valid" or layer.strides == (1, 1))
        and layer.activation is keras.activations.linear
        and not layer.use_bias
    )


def _depthwise_call(layer: Any, stock_call: Any, x: Any) -> Any:
    import tensorflow as tf

    strides, padding = (1, *layer.strides, 1), layer.padding.upper()
    # TensorFlow keeps an op from oneDNN when its padding is given in numbers.
    margins = [[(k - 1) // 2, k // 2] if padding == "SAME" else [0, 0] for k in layer.kernel_size]

    @tf.custom_gradient
    def convolve(x: Any, kernel: Any) -> Any:
        def gradients(dy: Any) -> Any:
            dx = tf.nn.depthwise_conv2d_backprop_input(tf.shape(x), kernel, dy, strides, padding)
            return dx, tf.nn.depthwise_conv2d_backprop_filter(
                x, kernel.shape, dy, strides, [[0, 0], *margins, [0, 0]]
            )

        return tf.nn.depthwise_conv2d(x, kernel, strides, padding), gradients

    return convolve(x, tf.convert_to_tensor(layer.kernel))
