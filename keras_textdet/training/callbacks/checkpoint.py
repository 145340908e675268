"""Saving and restoring all that a run needs in order to carry on."""

import time
import zipfile
from collections import Counter
from typing import Any

import keras
import numpy as np

from keras_textdet.arrays import Array
from keras_textdet.errors import ModelError
from keras_textdet.layers.nesting import named_weights
from keras_textdet.media.saving import whole_file
from keras_textdet.models import TextModel
from keras_textdet.training import distribution
from keras_textdet.training.callbacks.schedule import Schedule
from keras_textdet.training.callbacks.validation import Validation
from keras_textdet.training.run_folder import RunFolder
from keras_textdet.zoo import version_1

SECONDS_APART = 10
TIMES_THE_COST_APART = 100  # so that saving a large model takes 1% of the time at most


class Checkpoint(keras.callbacks.Callback):
    """One file, replaced whole, holds the model, the optimiser and the run's progress.

    The progress is restored at once, since the data needs the step; the rest when `fit` begins.
    """

    def __init__(self, folder: RunFolder, schedule: Schedule, validation: Validation) -> None:
        super().__init__()
        self.folder, self.schedule, self.validation = folder, schedule, validation
        self._saved = saved = self._read() if folder.checkpoint.exists() else {}
        if saved:
            schedule.step, schedule.minutes_spent = int(saved["step"]), float(saved["minutes"])
        if saved and folder.model.exists():  # a deleted model is validated and saved again
            validation.done, validation.best_f = int(saved["validations"]), float(saved["best_f"])

    def resumed(self, model: TextModel) -> TextModel:
        if not self._saved or self._values_for(_weights(model)):
            return model
        if "architecture" in self._saved:
            other = TextModel.from_architecture(self._saved["architecture"].item())
        else:
            other = version_1.RESHAPED.get(model.name, version_1.edge)()
        return other.copy(model.dtype_policy.name)

    def on_train_begin(self, logs: Any = None) -> None:
        self._due = time.monotonic() + SECONDS_APART
        if not self.model.optimizer.built:  # left to the first step, it would be traced twice
            self.model.optimizer.build(self.model.trainable_variables)
        self._architecture = self.model.architecture().encode()
        if not self._saved:
            return
        variables = _weights(self.model) | _slots(self.model.optimizer)
        if not (values := self._values_for(variables)):
            raise ModelError(
                f"{self.folder.checkpoint}: is for another model or optimiser; "
                "`run.resumed(model)` gives the model that it was made for"
            )
        for variable, value in zip(variables.values(), values, strict=True):
            variable.assign(value)
        self._saved = {}

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        # The last step waits for its validation: a finished run must have its model.
        if time.monotonic() >= self._due and self.schedule.progress < 1:
            self._save()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if "val_f" in logs:
            self._save()

    def on_train_end(self, logs: Any = None) -> None:
        self.folder.release()

    def _read(self) -> dict[str, Array]:
        with self.folder.checkpoint.open("rb") as file:
            try:
                return dict(np.load(file))
            except (EOFError, OSError, ValueError, zipfile.BadZipFile):
                raise ModelError(
                    f"{self.folder.checkpoint}: cut short or damaged; start a new folder from "
                    f"{self.folder.model.name}, if there is one"
                ) from None

    def _values_for(self, variables: dict[str, Any]) -> list[Array] | None:
        """By name where it can. Version 1 has no names, and Keras renumbers unnamed layers."""
        if variables.keys() <= self._saved.keys():
            values = [self._saved[name] for name in variables]
        else:
            values = [a for name, a in self._saved.items() if "/" in name or name[:4] == "arr_"]
        shapes = [tuple(variable.shape) for variable in variables.values()]
        values = values[: len(shapes)]
        return values if [value.shape for value in values] == shapes else None

    def _save(self) -> None:
        if not distribution.is_chief():
            return
        start = time.monotonic()
        variables = _weights(self.model) | _slots(self.model.optimizer)
        with whole_file(self.folder.checkpoint) as path:
            np.savez(
                path,
                step=self.schedule.step,
                minutes=self.schedule.minutes_spent,
                validations=self.validation.done,
                best_f=self.validation.best_f,
                architecture=self._architecture,
                **{name: variable.numpy() for name, variable in variables.items()},
            )
        cost = time.monotonic() - start
        self._due = start + max(SECONDS_APART, TIMES_THE_COST_APART * cost)


def _weights(model: TextModel) -> dict[str, Any]:
    """In the order of `model.weights`, which is version 1's."""
    names = {id(weight): name for name, weight in named_weights(model).items()}
    return {f"model/{names[id(weight)]}": weight for weight in model.weights}


def _slots(optimizer: keras.Optimizer) -> dict[str, Any]:
    """Keras names a slot after its weight, and layers inside others can share a name."""
    seen: Counter[str] = Counter()
    slots = {}
    for slot in optimizer.variables:
        slots[f"optimizer/{slot.name}/{seen[slot.name]}"] = slot
        seen[slot.name] += 1
    return slots
