"""Backbones and architectures. A backbone maps pixels to features at strides 4, 8, 16 and 32."""

from keras_textdet.models.architectures import edge
from keras_textdet.models.mobilenet import mobilenetv4
from keras_textdet.models.text_model import TextModel

__all__ = ["TextModel", "edge", "mobilenetv4"]
