"""The layers inside layers."""

from typing import Any

import keras


def named_layers(parent: keras.Layer) -> dict[str, keras.Layer]:
    """Every layer at any depth, by its name and those of the layers round it, as `frb/mfrm/crf`."""
    named = {}
    for layer in parent._flatten_layers(include_self=False, recursive=False):
        named[layer.name] = layer
        named |= {f"{layer.name}/{name}": inner for name, inner in named_layers(layer).items()}
    return named


def named_weights(model: keras.Layer) -> dict[str, Any]:
    """Inner layers come after those round them, so each weight is named for its own layer."""
    layers = named_layers(model).items()
    names = {id(w): (f"{name}/{w.name}", w) for name, layer in layers for w in layer.weights}
    return dict(names.values())
