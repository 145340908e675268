"""ImageNet weights from timm's repositories on Hugging Face."""

from collections.abc import Callable

import keras
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

NORM_TENSORS = ("weight", "bias", "running_mean", "running_var")


def load_timm_weights(
    backbone: keras.Model, repository: str, layer_name: Callable[[str], str]
) -> None:
    """Fills every layer that has weights. `layer_name` gives our name for a timm module."""
    tensors = load_file(hf_hub_download(repository, "model.safetensors"))
    modules = {layer_name(module): module for module in (key.rpartition(".")[0] for key in tensors)}
    for layer in backbone.layers:
        if not layer.weights:
            continue
        module = modules[layer.name]
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.set_weights([tensors[f"{module}.{name}"] for name in NORM_TENSORS])
        else:
            depthwise = isinstance(layer, keras.layers.DepthwiseConv2D)
            order = (2, 3, 0, 1) if depthwise else (2, 3, 1, 0)
            layer.set_weights([tensors[f"{module}.weight"].transpose(order)])
