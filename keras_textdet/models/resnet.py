"""ResNet-50 (He et al. 2016), without its classifier."""

import re

import keras
from keras import KerasTensor, layers

from keras_textdet.layers import conv_norm, normalised_pixels
from keras_textdet.models.imagenet import pyramid_model

REPOSITORY = "timm/resnet50.a1_in1k"
STAGES = [(64, 3), (128, 4), (256, 6), (512, 3)]  # inner width, blocks


def resnet50(weights: str | None = "imagenet") -> keras.Model:
    """Features at strides 2 to 32, from RGB pixels of 0 to 255. `weights` is "imagenet" or None."""
    pixels = keras.Input((None, None, 3), name="pixels")
    pyramid = [conv_norm(normalised_pixels(pixels), 64, 7, 2, name="stem")]
    x = stem_pool(pyramid[0])
    for stage, (width, blocks) in enumerate(STAGES, 1):
        for index in range(blocks):
            stride = 2 if stage > 1 and not index else 1
            x = _bottleneck(x, width, stride, f"layer{stage}_{index}")
        pyramid.append(x)
    return pyramid_model("resnet50", pixels, pyramid, weights, REPOSITORY, layer_name)


def stem_pool(x: KerasTensor) -> KerasTensor:
    return layers.MaxPooling2D(3, 2, name="stem_pool")(layers.ZeroPadding2D(name="stem_rim")(x))


def residual(x: KerasTensor, branch: KerasTensor, stride: int, name: str) -> KerasTensor:
    """Adds a block's input to its branch, through a projection where their shapes differ."""
    if stride > 1 or x.shape[-1] != branch.shape[-1]:
        x = conv_norm(x, branch.shape[-1], 1, stride, relu=False, name=f"{name}_downsample")
    return layers.ReLU(name=f"{name}_relu")(layers.Add(name=f"{name}_add")([x, branch]))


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
