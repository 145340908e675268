"""Runs a Keras model as it is."""

from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from keras_textdet.arrays import Maps, Pixels

if TYPE_CHECKING:
    from keras_textdet.models import TextModel


class KerasRuntime:
    def __init__(self, model: "TextModel") -> None:
        self.model, self.contract = model, model.contract
        self._lock = Lock()

    def __call__(self, pixels: Pixels) -> Maps:
        with self._lock:
            maps = self.model.predict_on_batch(pixels[None])
        return {name: np.asarray(values[0], np.float32) for name, values in maps.items()}
