"""Saving and restoring all that a run needs in order to carry on."""

import time
from typing import Any

import keras
import numpy as np

from keras_textdet.training import distribution
from keras_textdet.training.callbacks.schedule import Schedule
from keras_textdet.training.callbacks.validation import Validation
from keras_textdet.training.run_folder import RunFolder

SECONDS_APART = 10
TIMES_THE_COST_APART = 100  # so that saving a large model takes 1% of the time at most


class Checkpoint(keras.callbacks.Callback):
    """One file, replaced whole, holds the weights, the optimiser and the run's progress.

    The progress is restored at once, since the data needs the step; the rest when `fit` begins.
    """

    def __init__(self, folder: RunFolder, schedule: Schedule, validation: Validation) -> None:
        super().__init__()
        self.folder, self.schedule, self.validation = folder, schedule, validation
        if folder.checkpoint.exists():
            with np.load(folder.checkpoint) as saved:
                schedule.step, schedule.minutes_spent = int(saved["step"]), float(saved["minutes"])
                validation.done, validation.best_f = (
                    int(saved["validations"]),
                    float(saved["best_f"]),
                )

    def on_train_begin(self, logs: Any = None) -> None:
        self._due = time.monotonic() + SECONDS_APART
        if not self.model.optimizer.built:  # left to the first step, it would be traced twice
            self.model.optimizer.build(self.model.trainable_variables)
        if not self.folder.checkpoint.exists():
            return
        with np.load(self.folder.checkpoint) as saved:
            for index, variable in enumerate(self._variables()):
                variable.assign(saved[f"arr_{index}"])

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        # The last step waits for its validation: a finished run must have its model.
        if time.monotonic() >= self._due and self.schedule.progress < 1:
            self._save()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if "val_f" in logs:
            self._save()

    def _variables(self) -> list[Any]:
        return [*self.model.weights, *self.model.optimizer.variables]

    def _save(self) -> None:
        if not distribution.is_chief():
            return
        start = time.monotonic()
        with self.folder.replacing(self.folder.checkpoint) as path:
            np.savez(
                path,
                *(variable.numpy() for variable in self._variables()),
                step=self.schedule.step,
                minutes=self.schedule.minutes_spent,
                validations=self.validation.done,
                best_f=self.validation.best_f,
            )
        cost = time.monotonic() - start
        self._due = start + max(SECONDS_APART, TIMES_THE_COST_APART * cost)
