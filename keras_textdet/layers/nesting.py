"""The layers inside layers."""

import keras


def named_layers(parent: keras.Layer) -> dict[str, keras.Layer]:
    """Every layer at any depth, by its name and those of the layers round it, as `frb/mfrm/crf`."""
    named = {}
    for layer in parent._flatten_layers(include_self=False, recursive=False):
        named[layer.name] = layer
        named |= {f"{layer.name}/{name}": inner for name, inner in named_layers(layer).items()}
    return named
