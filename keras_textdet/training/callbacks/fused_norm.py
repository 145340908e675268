"""Faster batch normalisation while TensorFlow trains."""

from functools import partial
from typing import Any

import keras

from keras_textdet.layers.nesting import named_layers


class FusedBatchNorm(keras.callbacks.Callback):
    """Trains stock `BatchNormalization` layers with TensorFlow's fused kernel.

    Keras spells the layer out in element-wise ops, which take half of a mobile model's step on a
    CPU. The layers are put back afterwards, and nothing of this is saved with the model.
    """

    def on_train_begin(self, logs: Any = None) -> None:
        on_tensorflow = keras.backend.backend() == "tensorflow"
        self._layers = [
            x for x in named_layers(self.model).values() if on_tensorflow and _fusable(x)
        ]
        for layer in self._layers:
            layer.call = partial(_fused_call, layer, layer.call)

    def on_train_end(self, logs: Any = None) -> None:
        for layer in self._layers:
            layer.call = layer.call.args[1]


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
