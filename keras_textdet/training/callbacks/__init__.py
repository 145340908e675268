"""Keras callbacks for training detectors."""

from keras_textdet.training.callbacks.fused_norm import FusedBatchNorm
from keras_textdet.training.callbacks.run import Run
from keras_textdet.training.callbacks.schedule import Schedule
from keras_textdet.training.callbacks.validation import ValidationF

__all__ = ["FusedBatchNorm", "Run", "Schedule", "ValidationF"]
