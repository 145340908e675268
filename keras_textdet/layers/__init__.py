"""Building blocks for detectors, in Keras layers and `keras.ops` alone."""

from keras_textdet.layers.blocks import conv_norm, depthwise_norm, normalised_pixels
from keras_textdet.layers.decoder import deconvolution_decoder, u_decoder
from keras_textdet.layers.frb import FeatureRepresentationBlock
from keras_textdet.layers.gabor import GaborConv2D, gabor_bank
from keras_textdet.layers.irnn import IRNN
from keras_textdet.layers.refinement import MFRM, ChannelAttention, CRFAggregation

__all__ = [
    "IRNN",
    "MFRM",
    "CRFAggregation",
    "ChannelAttention",
    "FeatureRepresentationBlock",
    "GaborConv2D",
    "conv_norm",
    "deconvolution_decoder",
    "depthwise_norm",
    "gabor_bank",
    "normalised_pixels",
    "u_decoder",
]
