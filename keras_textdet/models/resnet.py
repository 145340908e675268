"""ResNet-18 and ResNet-50 (He et al. 2016), without their classifiers."""

import re
from collections.abc import Callable

import keras
from keras import KerasTensor, layers

from keras_textdet.layers import conv_norm, normalised_pixels
from keras_textdet.layers.blocks import PLAIN_CONV
from keras_textdet.models.imagenet import pyramid_model

Block = Callable[[KerasTensor, int, int, str], KerasTensor]
WIDTHS = (64, 128, 256, 512)


def resnet18(weights: str | None = "imagenet", *, stages: int = 4) -> keras.Model:
    """Features at strides 2 to 32, from RGB pixels of 0 to 255. `weights` is "imagenet" or None.

    With three `stages` it ends at stride 16, and has a quarter of the weights.
    """
    return _resnet("resnet18", basic_block, (2,) * stages, weights)


def resnet50(weights: str | None = "imagenet") -> keras.Model:
    """Features at strides 2 to 32, from RGB pixels of 0 to 255. `weights` is "imagenet" or None."""
    return _resnet("resnet50", _bottleneck, (3, 4, 6, 3), weights)


def _resnet(name: str, block: Block, depths: tuple[int, ...], weights: str | None) -> keras.Model:
    pixels = keras.Input((None, None, 3), name="pixels")
    pyramid = [conv_norm(normalised_pixels(pixels), 64, 7, 2, name="stem")]
    x = stem_pool(pyramid[0])
    for stage, (width, blocks) in enumerate(zip(WIDTHS, depths, strict=False), 1):
        for index in range(blocks):
            x = block(x, width, 2 if stage > 1 and not index else 1, f"layer{stage}_{index}")
        pyramid.append(x)
    return pyramid_model(name, pixels, pyramid, weights, f"timm/{name}.a1_in1k", layer_name)


def stem_pool(x: KerasTensor) -> KerasTensor:
    return layers.MaxPooling2D(3, 2, name="stem_pool")(layers.ZeroPadding2D(name="stem_rim")(x))


def residual(x: KerasTensor, branch: KerasTensor, stride: int, name: str) -> KerasTensor:
    """Adds a block's input to its branch, through a projection where their shapes differ."""
    if stride > 1 or x.shape[-1] != branch.shape[-1]:
        x = conv_norm(x, branch.shape[-1], 1, stride, relu=False, name=f"{name}_downsample")
    return layers.ReLU(name=f"{name}_relu")(layers.Add(name=f"{name}_add")([x, branch]))


def basic_block(
    x: KerasTensor,
    width: int,
    stride: int,
    name: str,
    conv: Callable[..., keras.Layer] = PLAIN_CONV,
) -> KerasTensor:
    y = conv_norm(x, width, 3, stride, conv=conv, name=f"{name}_1")
    return residual(
        x, conv_norm(y, width, 3, relu=False, conv=conv, name=f"{name}_2"), stride, name
    )


def _bottleneck(x: KerasTensor, width: int, stride: int, name: str) -> KerasTensor:
    y = conv_norm(x, width, name=f"{name}_1")
    y = conv_norm(y, width, 3, stride, name=f"{name}_2")
    return residual(x, conv_norm(y, 4 * width, relu=False, name=f"{name}_3"), stride, name)


def layer_name(module: str) -> str:
    """Our name for a module of one of timm's ResNets."""
    module = {"conv1": "stem_conv", "bn1": "stem_bn"}.get(module, module)
    module = module.replace("downsample.0", "downsample_conv")
    module = module.replace("downsample.1", "downsample_bn")
    return re.sub(r"(conv|bn)(\d)$", r"\2_\1", module).replace(".", "_")
