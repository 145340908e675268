"""A learning-rate schedule that fits a budget of steps or of minutes."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import keras

from keras_textdet.training import distribution

WARM_UP_SHARE = 0.03
LEAST_RATE_SHARE = 0.005

Decay = Callable[[float], float]  # from the share of the budget spent to the share of the rate


def warm_cosine(progress: float) -> float:
    share = min(progress / WARM_UP_SHARE, (1 + math.cos(math.pi * progress)) / 2)
    return max(share, LEAST_RATE_SHARE)


def tenth_each_third(progress: float) -> float:
    """The schedule of both papers."""
    return 0.1 ** min(math.floor(3 * progress), 2)


def learning_rate(model: keras.Model) -> float:
    return float(keras.ops.convert_to_numpy(model.optimizer.learning_rate))


class Schedule(keras.callbacks.Callback):
    """Scales the optimiser's rate by `decay`, and stops when the budget is spent.

    Minutes start after the first step, whose tracing and compiling could use up the warm-up.
    Set `step` and `minutes_spent` to resume.
    """

    def __init__(
        self, *, steps: int | None = None, minutes: float | None = None, decay: Decay = warm_cosine
    ) -> None:
        super().__init__()
        if (steps is None) == (minutes is None) or not (steps or minutes or 0) > 0:
            raise ValueError(f"give steps or minutes, above 0; received {steps=}, {minutes=}")
        self.steps, self.minutes, self.decay = steps, minutes, decay
        self.step, self.minutes_spent = 0, 0.0

    @property
    def progress(self) -> float:
        share = self.minutes_spent / self.minutes if self.minutes else self.step / (self.steps or 1)
        return min(share, 1.0)

    def on_train_begin(self, logs: Any = None) -> None:
        # Read before a checkpoint is restored, which would bring an already decayed rate.
        self._peak_rate = learning_rate(self.model)
        self._clock: float | None = None
        self._share = math.nan
        # On JAX each use of `self.model` copies the whole state back, so a step avoids it.
        self._agreed = partial(distribution.agreed, self.model)

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        if (share := float(f"{self.decay(self.progress):.2g}")) != self._share:
            self.model.optimizer.learning_rate, self._share = self._peak_rate * share, share

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        before, self._clock = self._clock, time.monotonic()
        if before is not None:
            self.minutes_spent += self._agreed(self._clock - before) / 60
        self.step += 1
        if self.progress >= 1:
            self.model.stop_training = True

    def on_train_end(self, logs: Any = None) -> None:
        self.model.optimizer.learning_rate = self._peak_rate
