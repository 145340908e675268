"""Data for `model.fit`. None of the names here loads Keras; modules such as `run` do."""

from keras_textdet.datasets.photo_cache import PhotoCache
from keras_textdet.media.degradations import relight
from keras_textdet.sampling.crops import Cropping
from keras_textdet.sampling.curriculum import Curriculum
from keras_textdet.sampling.joining import joined_into_lines
from keras_textdet.sampling.sources import Draw, FalseAlarms, Photos, Scenes, Source
from keras_textdet.sampling.splitting import split_into_words
from keras_textdet.sampling.targets import targets
from keras_textdet.synthetic import Fonts, SceneGenerator
from keras_textdet.training.pipeline import dataset, with_targets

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
    "targets",
    "with_targets",
]
