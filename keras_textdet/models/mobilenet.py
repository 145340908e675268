"""MobileNetV4-conv-small (Qin et al. 2024), without its classifier."""

from typing import NamedTuple

import keras
from keras import KerasTensor

from keras_textdet.layers import conv_norm, depthwise_norm, normalised_pixels
from keras_textdet.models.imagenet import pyramid_model

REPOSITORY = "timm/mobilenetv4_conv_small.e2400_r224_in1k"


class Bottleneck(NamedTuple):
    """A universal inverted bottleneck. A kernel of 0 leaves that depthwise convolution out."""

    start_kernel: int
    middle_kernel: int
    hidden: int


PLAIN_STAGES = [(32, 32), (96, 64)]
BOTTLENECK_STAGES = [
    (96, [(5, 5, 3), (0, 3, 2), (0, 3, 2), (0, 3, 2), (0, 3, 2), (3, 0, 4)]),
    (128, [(3, 3, 6), (5, 5, 4), (0, 5, 4), (0, 5, 3), (0, 3, 4), (0, 3, 4)]),
]


def mobilenetv4(
    weights: str | None = "imagenet", *, stem: int = 32, last_hidden: int | None = None
) -> keras.Model:
    """Features at strides 2 to 32, from RGB pixels of 0 to 255. `weights` is "imagenet" or None.

    `stem` and `last_hidden` narrow the first convolution and the last stage's hidden layers, as
    pruning does.
    """
    pixels = keras.Input((None, None, 3), name="pixels")
    x = finest = conv_norm(normalised_pixels(pixels), stem, 3, 2, name="stem")
    pyramid: list[KerasTensor] = []
    for hidden, width in PLAIN_STAGES:
        x = conv_norm(x, hidden, 3, 2, name=f"blocks_{len(pyramid)}_0")
        x = conv_norm(x, width, name=f"blocks_{len(pyramid)}_1")
        pyramid.append(x)
    for (width, blocks), narrow in zip(BOTTLENECK_STAGES, (None, last_hidden), strict=True):
        for index, (start, middle, expansion) in enumerate(blocks):
            block = Bottleneck(start, middle, narrow or x.shape[-1] * expansion)
            x = _bottleneck(x, block, width, 1 if index else 2, f"blocks_{len(pyramid)}_{index}")
        pyramid.append(x)
    return pyramid_model(
        "mobilenetv4", pixels, [finest, *pyramid], weights, REPOSITORY, _layer_name
    )


def _bottleneck(
    x: KerasTensor, block: Bottleneck, width: int, stride: int, name: str
) -> KerasTensor:
    y = x
    if block.start_kernel:
        y = depthwise_norm(y, block.start_kernel, relu=False, name=f"{name}_dw_start")
    y = conv_norm(y, block.hidden, name=f"{name}_pw_exp")
    if block.middle_kernel:
        y = depthwise_norm(y, block.middle_kernel, stride, name=f"{name}_dw_mid")
    y = conv_norm(y, width, relu=False, name=f"{name}_pw_proj")
    return keras.layers.Add(name=f"{name}_add")([x, y]) if stride == 1 else y


def _layer_name(module: str) -> str:
    stem = {"conv_stem": "stem_conv", "bn1": "stem_bn"}
    return stem.get(module, module.replace(".bn1", ".bn").replace(".", "_"))
