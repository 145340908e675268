"""Channels that pass from one convolution to just one other, and so can be done without."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import layers

from keras_textdet.arrays import Array
from keras_textdet.models.text_model import TextModel

CHANNELWISE = (layers.BatchNormalization, layers.ReLU, layers.ZeroPadding2D, layers.DepthwiseConv2D)


class Link(NamedTuple):
    """The layers `between` keep the channels apart. Of them, `gate` feeds the last ReLU."""

    writer: layers.Conv2D
    between: list[keras.Layer]
    gate: layers.BatchNormalization
    reader: layers.Conv2D

    @property
    def is_live(self) -> Array:
        return np.asarray((self.gate.gamma.numpy() != 0) | (self.gate.beta.numpy() > 0))

    def switch_off(self, channels: Array) -> None:
        """The ReLU then passes neither a value nor a gradient, so training leaves them off."""
        self.gate.gamma.assign(np.where(channels, 0, self.gate.gamma.numpy()))
        self.gate.beta.assign(np.where(channels, -1, self.gate.beta.numpy()))


def links(model: keras.Model) -> Iterator[Link]:
    for writer in filter(_is_plain_convolution, model.layers):
        between, reader = [], only_reader(model, writer)
        while type(reader) in CHANNELWISE and getattr(reader, "depth_multiplier", 1) == 1:
            between.append(reader)
            reader = only_reader(model, reader)
        ending = [layer for layer in between if type(layer) is not layers.ZeroPadding2D][-2:]
        if _is_plain_convolution(reader) and _is_gate(ending):
            yield Link(writer, between, ending[0], reader)


def narrowed(model: TextModel) -> TextModel:
    """A model with the same maps, and without the channels that are switched off."""
    gapped = [link for link in links(model) if link.is_live.any() and not link.is_live.all()]
    if not gapped:
        return model
    weights = {layer.name: layer.get_weights() for layer in model.layers}
    for link in gapped:
        live = link.is_live
        for layer in (link.writer, *link.between):
            axis = 2 if type(layer) is layers.DepthwiseConv2D else -1
            weights[layer.name] = [
                values.compress(live, axis if values.ndim > 1 else 0)
                for values in weights[layer.name]
            ]
        weights[link.reader.name][0] = weights[link.reader.name][0].compress(live, 2)
    changes = {link.writer.name: {"filters": int(link.is_live.sum())} for link in gapped}
    clone = keras.models.clone_model(
        keras.Model(model.input, model.output),
        clone_function=lambda op: op.from_config(op.get_config() | changes.get(op.name, {})),
    )
    for layer in (layer for layer in clone.layers if layer.weights):
        layer.set_weights(weights[layer.name])
    narrow = TextModel(clone.input, clone.output, model.contract, model.name)
    narrow.balanced = model.balanced
    return narrow


def only_reader(model: keras.Model, layer: Any) -> Any:
    """The one operation that takes a layer's output, or None."""
    readers = [
        operation
        for operation in model.operations
        if any(tensor is layer.output for tensor in keras.tree.flatten(operation.input))
    ]
    is_output = any(tensor is layer.output for tensor in model.outputs)
    return readers[0] if len(readers) == 1 and not is_output else None


def _is_gate(pair: list[Any]) -> bool:
    if list(map(type, pair)) != [layers.BatchNormalization, layers.ReLU]:
        return False
    norm, relu = pair
    return bool(norm.scale and norm.center and not (relu.negative_slope or relu.threshold))


def _is_plain_convolution(layer: Any) -> bool:
    return type(layer) is layers.Conv2D and layer.groups == 1
