"""Backbones and architectures. A backbone maps pixels to features at strides that double."""

from keras_textdet.models.architectures import afctpn, edge, paired
from keras_textdet.models.gabor_network import frb
from keras_textdet.models.mobilenet import mobilenetv4
from keras_textdet.models.resnet import resnet18, resnet50
from keras_textdet.models.text_model import TextModel
from keras_textdet.models.vgg import vgg16

__all__ = [
    "TextModel",
    "afctpn",
    "edge",
    "frb",
    "mobilenetv4",
    "paired",
    "resnet18",
    "resnet50",
    "vgg16",
]
