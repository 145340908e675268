"""A training run in a folder, which carries on where it stopped."""

import atexit
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from keras_textdet.datasets import Dataset
from keras_textdet.errors import LabelError
from keras_textdet.models import TextModel
from keras_textdet.training import distribution
from keras_textdet.training.callbacks.checkpoint import Checkpoint
from keras_textdet.training.callbacks.kernels import FusedBatchNorm, WideDepthwise
from keras_textdet.training.callbacks.reporting import Logs, ProgressBar
from keras_textdet.training.callbacks.schedule import Decay, Schedule, warm_cosine
from keras_textdet.training.callbacks.validation import Validation
from keras_textdet.training.run_folder import RunFolder

STEPS_PER_EPOCH = 50  # the data is endless, so an epoch is only how often the run logs


class Run:
    """All that `model.fit` needs besides the data. Make it before any other use of TensorFlow.

    Args:
        folder: Gets `model.keras`, the best model on `validation`, with a checkpoint and logs.
        validation: Labelled photos to choose the model and its threshold on.
        steps: The budget, unless it is in `minutes`.
        minutes: The budget, counting what earlier starts of this run spent.
        settings: Whatever else defines the run. A folder with other settings is refused.
        validations: How many times to validate, evenly spaced.
        decay: The shape of the learning rate.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        validation: Sequence[Dataset],
        *,
        steps: int | None = None,
        minutes: float | None = None,
        settings: Mapping[str, Any] | None = None,
        validations: int = 4,
        decay: Decay = warm_cosine,
    ) -> None:
        if not validation or not all(validation):
            raise LabelError("a run needs validation photos; received none")
        self.is_chief = distribution.is_chief()
        self.schedule = Schedule(steps=steps, minutes=minutes, decay=decay)
        self.folder = RunFolder(
            Path(folder), {**(settings or {}), "steps": steps, "minutes": minutes}
        )
        self.validation = Validation(validation, self.folder, self.schedule, validations)
        self._checkpoint = Checkpoint(self.folder, self.schedule, self.validation)

    @property
    def first_step(self) -> int:
        """Where the data must start."""
        return self.schedule.step

    @property
    def finished(self) -> bool:
        return self.schedule.progress >= 1 and self.validation.done > 0

    def resumed(self, model: TextModel) -> TextModel:
        """`model`, unless the run began with one of another shape, as a zoo name once had."""
        return self._checkpoint.resumed(model)

    def fit_options(self, *callbacks: Any) -> dict[str, Any]:
        """The keywords for `model.fit`, with any callbacks of your own."""
        reporting: list[Any] = []
        if self.is_chief:
            self.folder.claim()
            bar = ProgressBar(self.schedule)
            atexit.register(bar.close)  # `fit` tells no callback of an error, or of Ctrl-C
            reporting = [self.validation, Logs(self.folder, self.schedule, self.validation), bar]
        return {
            # Those that add to an epoch's logs come before those that read them.
            "callbacks": [
                FusedBatchNorm(),
                WideDepthwise(),
                self.schedule,
                *reporting,
                self._checkpoint,
                *callbacks,
            ],
            "steps_per_epoch": STEPS_PER_EPOCH,
            "epochs": 0 if self.finished else sys.maxsize,  # the schedule stops it
            "shuffle": False,
            "verbose": 0,
        }
