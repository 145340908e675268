"""F on validation photos, and the best model so far."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import keras

from keras_textdet.datasets.labels import Dataset
from keras_textdet.detector import Detector
from keras_textdet.media.saving import whole_file
from keras_textdet.models import TextModel
from keras_textdet.training.callbacks.schedule import Schedule
from keras_textdet.training.run_folder import RunFolder
from keras_textdet.training.thresholds import best_threshold

EXAMPLES = 4


class Validation(keras.callbacks.Callback):
    """Scores the model `times` in a run, at an epoch's end, and saves the best as `model.keras`.

    It logs `val_f_NAME` for each set, their mean `val_f`, and the `threshold` that gave it, which
    the saved model keeps. `drawn` holds a few photos with the latest boxes. Set `start` to a model
    and its F, and that model is kept until training beats it.
    """

    def __init__(
        self, datasets: Sequence[Dataset], folder: RunFolder, schedule: Schedule, times: int
    ) -> None:
        super().__init__()
        self.datasets, self.folder, self.schedule, self.times = datasets, folder, schedule, times
        self.done, self.best_f = 0, 0.0
        self.drawn: list[Any] = []
        self.start: tuple[TextModel, float] | None = None

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        due = math.floor(self.schedule.progress * self.times)
        if due <= self.done:
            return
        model = self.model.copy()
        threshold, scores = best_threshold(Detector(model), self.datasets)
        model.contract = replace(model.contract, threshold=threshold)
        mean = sum(scores) / len(scores)
        logs.update(val_f=mean, threshold=threshold)
        logs.update({f"val_f_{d.name}": f for d, f in zip(self.datasets, scores, strict=True)})

        detector = Detector(model)
        pictures = (
            p.shrunk(model.contract.frame[0])[0] for p in self.datasets[0].photos[:EXAMPLES]
        )
        self.drawn = [detector(pixels).draw(pixels) for pixels in pictures]
        if self.start and self.start[1] > mean:
            model, mean = self.start
        if mean >= self.best_f:
            with whole_file(self.folder.model) as path:
                model.save(path)
        self.done, self.best_f = due, max(mean, self.best_f)
