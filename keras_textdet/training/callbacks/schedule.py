"""A learning-rate schedule that fits a budget of steps or of minutes."""

import math
import time
from typing import Any

import keras

WARM_UP_SHARE = 0.03
LEAST_RATE_SHARE = 0.005


class Schedule(keras.callbacks.Callback):
    """Warms up to the optimiser's rate, follows a cosine down, and stops when the budget is spent.

    It adds `step` and `minutes` to each epoch's logs. Set `step` and `minutes_spent` to resume.
    """

    def __init__(self, *, steps: int | None = None, minutes: float | None = None) -> None:
        super().__init__()
        if (steps is None) == (minutes is None) or (steps or minutes or 0) <= 0:
            raise ValueError(f"give steps or minutes, above 0; received {steps=}, {minutes=}")
        self.steps, self.minutes = steps, minutes
        self.step, self.minutes_spent = 0, 0.0

    @property
    def progress(self) -> float:
        return self.minutes_spent / self.minutes if self.minutes else self.step / (self.steps or 1)

    def on_train_begin(self, logs: Any = None) -> None:
        # Read before a backup is restored, which would bring an already decayed rate.
        self._peak_rate = float(self.model.optimizer.learning_rate)
        self._clock = time.monotonic()

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        progress = min(self.progress, 1.0)
        share = min(progress / WARM_UP_SHARE, (1 + math.cos(math.pi * progress)) / 2)
        self.model.optimizer.learning_rate = self._peak_rate * max(share, LEAST_RATE_SHARE)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        before, self._clock = self._clock, time.monotonic()
        self.minutes_spent += (self._clock - before) / 60
        self.step += 1
        if self.progress >= 1:
            self.model.stop_training = True

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        logs.update(step=self.step, minutes=self.minutes_spent)

    def on_train_end(self, logs: Any = None) -> None:
        self.model.optimizer.learning_rate = self._peak_rate
