"""Keras callbacks for training detectors. `training.run.Run` puts them together."""

from keras_textdet.training.callbacks.fused_norm import FusedBatchNorm
from keras_textdet.training.callbacks.schedule import Schedule, tenth_each_third, warm_cosine

__all__ = ["FusedBatchNorm", "Schedule", "tenth_each_third", "warm_cosine"]
