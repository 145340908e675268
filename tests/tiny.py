"""Models small enough to train in a test."""

import keras
import numpy as np

from keras_textdet import models
from keras_textdet.layers import conv_norm, normalised_pixels


def tiny_backbone():
    """Five convolutions, with features at strides 4 to 32."""
    keras.utils.set_random_seed(0)
    pixels = keras.Input((None, None, 3))
    features = [normalised_pixels(pixels)]
    for level in range(5):
        features.append(conv_norm(features[-1], 16, 3, 2, name=f"level_{level}"))
    return keras.Model(pixels, features[2:])


def tiny_model(optimizer="adam"):
    model = models.edge(tiny_backbone(), (16, 16, 16))
    model.compile(optimizer)
    return model


def flat_weights(model):
    return np.concatenate([weight.ravel() for weight in model.get_weights()])
