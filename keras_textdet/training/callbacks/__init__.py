"""Keras callbacks for training detectors. `training.run.Run` puts them together."""

from keras_textdet.training.callbacks.f_score import FScore
from keras_textdet.training.callbacks.kernels import FusedBatchNorm, WideDepthwise
from keras_textdet.training.callbacks.schedule import Schedule, tenth_each_third, warm_cosine

__all__ = [
    "FScore",
    "FusedBatchNorm",
    "Schedule",
    "WideDepthwise",
    "tenth_each_third",
    "warm_cosine",
]
