"""F on labelled photos, during a plain `model.fit`."""

import os
from typing import Any

import keras

from keras_textdet.datasets import Dataset, read_dataset
from keras_textdet.detector import Detector
from keras_textdet.evaluation import predict, score
from keras_textdet.evaluation.protocols import PROTOCOLS


class FScore(keras.callbacks.Callback):
    """Adds `val_f`, `val_precision` and `val_recall` to each epoch's logs, as `textdet eval` would.

    Put it before the callbacks that read them, such as `ModelCheckpoint`.
    """

    def __init__(self, photos: str | os.PathLike[str] | Dataset, protocol: str = "iou") -> None:
        super().__init__()
        if protocol not in PROTOCOLS:
            raise ValueError(f"protocol must be one of {list(PROTOCOLS)}; received {protocol!r}")
        self.photos = photos if isinstance(photos, Dataset) else read_dataset(photos)
        self.protocol = protocol

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        found = predict(Detector(self.model.copy()), self.photos)
        counts = score(self.photos, found, self.protocol)
        logs.update(val_f=counts.f, val_precision=counts.precision, val_recall=counts.recall)
