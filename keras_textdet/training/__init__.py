"""Data for `model.fit`. None of the names here loads Keras; modules such as `run` do."""

from keras_textdet.training.crops import Cropping
from keras_textdet.training.curriculum import Curriculum
from keras_textdet.training.degradations import relight
from keras_textdet.training.joining import joined_into_lines
from keras_textdet.training.photo_cache import PhotoCache
from keras_textdet.training.pipeline import dataset
from keras_textdet.training.scenes import Fonts, SceneGenerator
from keras_textdet.training.sources import Draw, FalseAlarms, Photos, Scenes, Source
from keras_textdet.training.splitting import split_into_words

__all__ = [
    "Cropping",
    "Curriculum",
    "Draw",
    "FalseAlarms",
    "Fonts",
    "PhotoCache",
    "Photos",
    "SceneGenerator",
    "Scenes",
    "Source",
    "dataset",
    "joined_into_lines",
    "relight",
    "split_into_words",
]
