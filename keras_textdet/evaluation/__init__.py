"""Scoring detections against labels."""

from keras_textdet.evaluation.counts import Counts
from keras_textdet.evaluation.protocols import PROTOCOLS
from keras_textdet.evaluation.scoring import predict, score

__all__ = ["PROTOCOLS", "Counts", "predict", "score"]
