"""F on validation photos, after each epoch."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import keras

from keras_textdet.datasets.labels import Dataset
from keras_textdet.detector import Detector
from keras_textdet.evaluation import predict, score


class ValidationF(keras.callbacks.Callback):
    """Logs `val_f_NAME` for each set and their mean, `val_f`, for later callbacks to monitor."""

    def __init__(self, datasets: Sequence[Dataset]) -> None:
        super().__init__()
        self.datasets = datasets

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        detector = Detector(self.model, max_side=self.model.contract.frame[0])
        scores = {
            f"val_f_{dataset.name}": score(dataset, predict(detector, dataset)).f
            for dataset in self.datasets
        }
        logs.update(scores, val_f=fmean(scores.values()))
