"""Data for `model.fit`. Only `losses` and `callbacks`, imported by name, load Keras."""

from keras_textdet.training.crops import Cropping
from keras_textdet.training.joining import joined_into_lines
from keras_textdet.training.photo_cache import PhotoCache
from keras_textdet.training.pipeline import dataset
from keras_textdet.training.scenes import Fonts, SceneGenerator
from keras_textdet.training.sources import FalseAlarms, Photos, Scenes, Source

__all__ = [
    "Cropping",
    "FalseAlarms",
    "Fonts",
    "PhotoCache",
    "Photos",
    "SceneGenerator",
    "Scenes",
    "Source",
    "dataset",
    "joined_into_lines",
]
