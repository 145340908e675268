"""A training run in a folder, which carries on where it stopped."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras

from keras_textdet.datasets import Dataset
from keras_textdet.training.callbacks.fused_norm import FusedBatchNorm
from keras_textdet.training.callbacks.schedule import Schedule
from keras_textdet.training.callbacks.validation import ValidationF


class Run:
    """Keeps `log.csv`, a `backup/` to resume from, and the best weights as `best.weights.h5`."""

    def __init__(
        self, folder: Path, *, steps: int | None = None, minutes: float | None = None
    ) -> None:
        self.folder, self.log, self.best = folder, folder / "log.csv", folder / "best.weights.h5"
        folder.mkdir(parents=True, exist_ok=True)
        lines = self.log.read_text("utf-8").splitlines() if self.log.exists() else []
        epochs = list(csv.DictReader(lines))
        self.best_f = max((float(epoch["val_f"]) for epoch in epochs), default=None)
        self.schedule = Schedule(steps=steps, minutes=minutes)
        if epochs:
            self.schedule.step = int(float(epochs[-1]["step"]))
            self.schedule.minutes_spent = float(epochs[-1]["minutes"])

    @property
    def first_step(self) -> int:
        return self.schedule.step

    @property
    def finished(self) -> bool:
        return self.schedule.progress >= 1

    def callbacks(self, validation: Sequence[Dataset]) -> list[Any]:
        """In order: those that add to an epoch's logs come before those that read them."""
        return [
            FusedBatchNorm(),
            self.schedule,
            ValidationF(validation),
            keras.callbacks.ModelCheckpoint(
                self.best,
                monitor="val_f",
                mode="max",
                save_best_only=True,
                save_weights_only=True,
                initial_value_threshold=self.best_f,
            ),
            keras.callbacks.BackupAndRestore(
                self.folder / "backup", double_checkpoint=True, delete_checkpoint=False
            ),
            keras.callbacks.CSVLogger(self.log, append=True),
        ]
