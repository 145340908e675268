"""Building blocks for detectors, in Keras layers and `keras.ops` alone."""

from keras_textdet.layers.blocks import conv_norm, depthwise_norm, normalised_pixels
from keras_textdet.layers.decoder import u_decoder
from keras_textdet.layers.heads import proposals_head, quad_head, rbox_head

__all__ = [
    "conv_norm",
    "depthwise_norm",
    "normalised_pixels",
    "proposals_head",
    "quad_head",
    "rbox_head",
    "u_decoder",
]
