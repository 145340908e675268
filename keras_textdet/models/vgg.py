"""VGG16 (Simonyan and Zisserman 2015), without its classifier."""

import keras
from keras import layers

from keras_textdet.layers import normalised_pixels
from keras_textdet.models.imagenet import pyramid_model

REPOSITORY = "timm/vgg16.tv_in1k"
# Each block's width, and its convolutions' places in the original, which name them.
BLOCKS = [
    (64, (0, 2)),
    (128, (5, 7)),
    (256, (10, 12, 14)),
    (512, (17, 19, 21)),
    (512, (24, 26, 28)),
]


def vgg16(weights: str | None = "imagenet") -> keras.Model:
    """Features at strides 2 to 16, from RGB pixels of 0 to 255. `weights` is "imagenet" or None."""
    pixels = keras.Input((None, None, 3), name="pixels")
    x, pyramid = normalised_pixels(pixels), []
    for block, (width, places) in enumerate(BLOCKS):
        if block:
            x = layers.MaxPooling2D(name=f"pool_{block}")(x)
        for place in places:
            x = layers.Conv2D(
                width, 3, padding="same", activation="relu", name=f"features_{place}"
            )(x)
        pyramid.append(x)
    return pyramid_model("vgg16", pixels, pyramid[1:], weights, REPOSITORY)
