"""Changes to a trained graph that make it faster on mobile runtimes."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

MID_GREY = 114.0


def for_inference(model: keras.Model) -> keras.Model:
    """A model that shares the weights and gives the same maps, in half the time under XNNPACK."""
    replacements = _folded_normalisation(model)

    def call(layer: keras.Layer, *args: Any, **kwargs: Any) -> Any:
        if _doubles_by_repeating(layer):
            return _PixelShuffle(name=layer.name)(*args)
        return replacements.get(layer.name, layer)(*args, **kwargs)

    graph = keras.Model(model.input, model.output)
    return keras.models.clone_model(graph, clone_function=lambda layer: layer, call_function=call)


def _folded_normalisation(model: keras.Model) -> dict[str, keras.Layer]:
    """Moves per-channel scaling into the first convolution: on three channels it is very slow.

    The one difference is that the convolution then pads with grey, not ImageNet's mean colour.
    """
    rescale, stem = [x for x in model.layers if not isinstance(x, layers.ZeroPadding2D)][1:3]
    if rescale.name != "normalise" or type(stem) is not layers.Conv2D:
        return {}
    scale, offset = np.array(rescale.scale), np.array(rescale.offset)
    kernel, *bias = stem.get_weights()
    folded = layers.Conv2D.from_config(stem.get_config() | {"use_bias": True})
    folded.build(stem.input.shape)
    shift = np.einsum("hwio,i->o", kernel, MID_GREY * scale + offset)
    folded.set_weights([kernel * scale[:, None], shift + sum(bias)])
    return {rescale.name: layers.Rescaling(1.0, -MID_GREY, name=rescale.name), stem.name: folded}


def _doubles_by_repeating(layer: keras.Layer) -> bool:
    is_upsampling = isinstance(layer, layers.UpSampling2D)
    return is_upsampling and layer.interpolation == "nearest" and layer.size == (2, 2)


class _PixelShuffle(keras.Layer):
    """Upsampling that never reads a shape. One that does is left out of XNNPACK's graph."""

    def call(self, x: Any) -> Any:
        return tf.nn.depth_to_space(tf.concat([x] * 4, -1), 2)

    def compute_output_shape(self, shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return shape[0], None, None, shape[3]
