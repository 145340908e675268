"""One function per architecture, each over any Keras feature pyramid."""

from collections.abc import Sequence

import keras

from keras_textdet.layers import rbox_head, u_decoder
from keras_textdet.models.text_model import TextModel
from keras_textdet.runtimes.contract import Contract


def edge(backbone: keras.Model, widths: Sequence[int] = (96, 48, 32)) -> TextModel:
    """A light decoder and a rotated-box head over features at strides 4, 8, 16 and 32."""
    maps = rbox_head(u_decoder(backbone.outputs, widths))
    return TextModel(backbone.inputs[0], maps, Contract(head="rbox", stride=4), name="edge")
