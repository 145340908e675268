"""Convolution blocks that pad and normalise as the ImageNet originals do."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from keras import KerasTensor, layers

IMAGENET_MEAN = 255 * np.array([0.485, 0.456, 0.406])
IMAGENET_STD = 255 * np.array([0.229, 0.224, 0.225])
PLAIN_CONV = partial(layers.Conv2D, use_bias=False)


def normalised_pixels(pixels: KerasTensor) -> KerasTensor:
    """RGB from 0 to 255, scaled as ImageNet backbones expect it."""
    scale, offset = 1 / IMAGENET_STD, -IMAGENET_MEAN / IMAGENET_STD
    rescale = layers.Rescaling(scale.tolist(), offset.tolist(), dtype="float32", name="normalise")
    return rescale(pixels)


def conv_norm(
    x: KerasTensor,
    filters: int,
    kernel: int = 1,
    stride: int = 1,
    *,
    relu: bool = True,
    conv: Callable[..., layers.Layer] = PLAIN_CONV,
    name: str,
) -> KerasTensor:
    x, padding = _pad(x, kernel, stride, name)
    return _norm(conv(filters, kernel, stride, padding, name=f"{name}_conv")(x), relu, name)


def deconv_norm(x: KerasTensor, filters: int, *, name: str) -> KerasTensor:
    """Doubles the size."""
    deconv = layers.Conv2DTranspose(filters, 3, 2, "same", use_bias=False, name=f"{name}_conv")
    return _norm(deconv(x), True, name)


def depthwise_norm(
    x: KerasTensor, kernel: int, stride: int = 1, *, relu: bool = True, name: str
) -> KerasTensor:
    x, padding = _pad(x, kernel, stride, name)
    # Kept out of mixed precision: on a CPU its gradients are slower in bfloat16.
    conv = layers.DepthwiseConv2D(
        kernel, stride, padding, use_bias=False, dtype="float32", name=f"{name}_conv"
    )
    return _norm(conv(x), relu, name)


def batch_norm(name: str, dtype: Any = None) -> layers.BatchNormalization:
    return layers.BatchNormalization(momentum=0.98, epsilon=1e-5, dtype=dtype, name=name)


def _pad(x: KerasTensor, kernel: int, stride: int, name: str) -> tuple[KerasTensor, str]:
    """Keras's "same" pads one side only at stride 2; the originals pad both."""
    if stride == 1 or kernel == 1:
        return x, "same"
    return layers.ZeroPadding2D(kernel // 2, name=f"{name}_pad")(x), "valid"


def _norm(x: KerasTensor, relu: bool, name: str) -> KerasTensor:
    x = batch_norm(f"{name}_bn")(x)
    return layers.ReLU(name=f"{name}_relu")(x) if relu else x
