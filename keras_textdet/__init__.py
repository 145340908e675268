"""Scene-text detection. Detecting needs no TensorFlow; building and training load it on demand."""

from keras_textdet.detections import Detections
from keras_textdet.detector import Detector
from keras_textdet.errors import TextDetError
from keras_textdet.media.pictures import read_pages
from keras_textdet.zoo import create_model, load_model

__all__ = ["Detections", "Detector", "TextDetError", "create_model", "load_model", "read_pages"]
