"""The FRB paper's network (Dasgupta, Das and Bhattacharya 2020)."""

from functools import partial

import keras

from keras_textdet.contract import Contract
from keras_textdet.heads.quad.layers import quad_head
from keras_textdet.layers import (
    FeatureRepresentationBlock,
    conv_norm,
    deconvolution_decoder,
    normalised_pixels,
)
from keras_textdet.layers.gabor import oriented_conv
from keras_textdet.layers.refinement import Aggregation, Recurrence
from keras_textdet.models.resnet import basic_block, stem_pool
from keras_textdet.models.text_model import TextModel

FEWEST_STEM_FILTERS = 8


def frb(
    width: int = 24,
    *,
    stem: int | None = None,
    gabor: bool = True,
    attention: bool = True,
    irnn: Recurrence = True,
    crf: Aggregation = True,
    orientations: int = 4,
    head: str = "rbox",
) -> TextModel:
    """A Gabor ResNet-18 up to conv3_2, the Feature Representation Block, a decoder and EAST's head.

    Args:
        width: The filters in each layer of the block: the paper's N, which is 512 there.
        stem: The filters in the first layers of the ResNet; by default an eighth of `width`.
        gabor: Modulate the convolutions; otherwise they are plain, with as many channels.
        attention: Keep the attention.
        irnn: Keep the IRNN. "learned" gives the paper's recurrent matrices, which do not export.
        crf: Keep the CRF aggregation. "linear" leaves out its activations.
        orientations: The paper's U.
        head: Whether to decode the "rbox" or the "quad" maps. Both are trained.
    """
    if head not in ("rbox", "quad"):
        raise ValueError(f"head must be 'rbox' or 'quad'; received {head!r}")
    if min(width, orientations) < 1:
        raise ValueError(f"expected sizes of 1 or more; received {width=}, {orientations=}")
    conv = partial(oriented_conv, gabor=gabor, orientations=orientations)
    channels = (stem or max(width // 8, FEWEST_STEM_FILTERS)) * orientations

    pixels = keras.Input((None, None, 3), name="pixels")
    first = partial(conv, scale=1, repeat_input=True)
    x = stem_pool(conv_norm(normalised_pixels(pixels), channels, 7, 2, conv=first, name="stem"))
    for stage in (1, 2):
        scaled = partial(conv, scale=stage + 1)
        x = basic_block(x, channels * stage, stage, f"layer{stage}_0", scaled)
        x = basic_block(x, channels * stage, 1, f"layer{stage}_1", scaled)
    block = FeatureRepresentationBlock(width, orientations, gabor, attention, irnn, crf, name="frb")
    maps = quad_head(deconvolution_decoder(*block(x)))
    return TextModel(pixels, maps, Contract(head, stride=4), name="frb")
