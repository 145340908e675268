"""ImageNet weights from timm's repositories on Hugging Face."""

from collections.abc import Callable, Sequence

import keras
from huggingface_hub import hf_hub_download
from keras import KerasTensor
from safetensors.numpy import load_file

from keras_textdet.arrays import Array

NORM_TENSORS = ("weight", "bias", "running_mean", "running_var")


def pyramid_model(
    name: str,
    pixels: KerasTensor,
    pyramid: Sequence[KerasTensor],
    weights: str | None,
    repository: str,
    layer_name: Callable[[str], str] = lambda module: module.replace(".", "_"),
) -> keras.Model:
    """A backbone, with ImageNet weights if asked. `layer_name` gives our name for a timm module.

    A layer that is narrower than the original takes its first channels.
    """
    if weights not in ("imagenet", None):
        raise ValueError(f"weights must be 'imagenet' or None; received {weights!r}")
    backbone = keras.Model(pixels, pyramid, name=name)
    if weights:
        tensors = load_file(hf_hub_download(repository, "model.safetensors"))
        modules = {layer_name(m): m for m in (key.rpartition(".")[0] for key in tensors)}
        for layer in backbone.layers:
            if layer.weights:
                originals = _in_keras_layout(layer, tensors, modules[layer.name])
                for weight, values in zip(layer.weights, originals, strict=True):
                    weight.assign(values[tuple(map(slice, weight.shape))])
    return backbone


def _in_keras_layout(layer: keras.Layer, tensors: dict[str, Array], module: str) -> list[Array]:
    if isinstance(layer, keras.layers.BatchNormalization):
        return [tensors[f"{module}.{name}"] for name in NORM_TENSORS]
    order = (2, 3, 0, 1) if isinstance(layer, keras.layers.DepthwiseConv2D) else (2, 3, 1, 0)
    kernel = tensors[f"{module}.weight"].transpose(order)
    return [kernel, tensors[f"{module}.bias"]] if layer.use_bias else [kernel]
