"""Changes to a trained graph that keep its maps, and make it convert cleanly and run fast."""

from typing import Any

import keras
import numpy as np
from keras import layers

from keras_textdet.export.upsampling import shapeless_upsampling
from keras_textdet.layers.nesting import named_layers
from keras_textdet.models import TextModel
from keras_textdet.models.channels import narrowed, only_reader

MID_GREY = 114.0


def in_float32(model: TextModel) -> TextModel:
    """The model itself or, if it computes in mixed precision, a copy that does not."""
    is_float32 = all(layer.compute_dtype == "float32" for layer in named_layers(model).values())
    return model if is_float32 else model.copy()


def for_inference(model: TextModel, *, grey_rim: bool = False) -> keras.Model:
    """A float32 model that gives the same maps.

    With `grey_rim`, the first convolution pads with grey and not ImageNet's mean colour. That
    changes the maps a little at the picture's edges, and makes int8 much faster.
    """
    model = _with_inner_layers_folded(narrowed(in_float32(model)))
    graph = keras.Model(model.input, model.output)
    replacements = _folded_normalisation(graph, grey_rim)

    def rewritten(layer: keras.Layer) -> keras.Layer:
        return replacements.get(id(layer)) or shapeless_upsampling(_plain(layer))

    return _set_float32(keras.models.clone_model(graph, clone_function=rewritten, recursive=True))


def _with_inner_layers_folded(model: TextModel) -> TextModel:
    """A layer inside another is no node of the graph, so in a copy its call is redirected."""

    def foldable(model: TextModel) -> list[keras.Layer]:
        inner = (each for layer in model.layers for each in named_layers(layer).values())
        return [layer for layer in inner if hasattr(layer, "folded")]

    if foldable(model):
        model = model.copy()
        for layer in foldable(model):
            layer.call = _set_float32(layer.folded()).call
    return model


def _set_float32(layer: Any) -> Any:
    """New layers take the global policy, which training may have left mixed."""
    if isinstance(layer, keras.Layer):
        for part in (layer, *named_layers(layer).values()):
            part.dtype_policy = "float32"
    return layer


def _plain(layer: Any) -> Any:
    return layer.folded() if hasattr(layer, "folded") else layer


def _folded_normalisation(graph: keras.Model, grey_rim: bool) -> dict[int, keras.Layer]:
    """Moves per-channel scaling into the first convolution: on three channels it is very slow."""
    rescale = next((layer for layer in graph.layers if layer.name == "normalise"), None)
    first = only_reader(graph, rescale) if isinstance(rescale, layers.Rescaling) else None
    if isinstance(first, layers.ZeroPadding2D):
        first = only_reader(graph, first)
    stem = _plain(first)
    if rescale is None or type(stem) is not layers.Conv2D or stem.groups > 1:
        return {}
    scale, offset = (np.broadcast_to(value, 3) for value in (rescale.scale, rescale.offset))
    rim = np.array(MID_GREY) if grey_rim else -offset / scale
    kernel, *bias = stem.get_weights()
    folded = layers.Conv2D.from_config(stem.get_config() | {"use_bias": True})
    folded.build((None, None, None, 3))
    shift = np.einsum("hwio,i->o", kernel, rim * scale + offset)
    folded.set_weights([kernel * scale[:, None], shift + sum(bias)])
    centre = layers.Rescaling(1.0, (-rim).tolist(), name=rescale.name)
    return {id(rescale): centre, id(first): folded}
