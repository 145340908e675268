"""What a run shows: its progress on standard error, and its logs."""

import json
from typing import Any

import keras
from rich import console, progress

from keras_textdet.training import distribution
from keras_textdet.training.callbacks.schedule import Schedule, learning_rate
from keras_textdet.training.callbacks.validation import Validation
from keras_textdet.training.run_folder import RunFolder


class ProgressBar(keras.callbacks.Callback):
    """One bar for the whole run, with the time left, on a terminal; and a line for each score."""

    def __init__(self, schedule: Schedule) -> None:
        super().__init__()
        self.schedule = schedule
        screen = console.Console(stderr=True, soft_wrap=True, highlight=False)
        self._bar = progress.Progress(
            "{task.description}",
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            "{task.fields[left]}",
            console=screen,
            transient=True,
            disable=not screen.is_terminal,
        )
        self._task = self._bar.add_task("Starting", total=1, left="")

    def on_train_begin(self, logs: Any = None) -> None:
        self._bar.console.print(f"Training on {distribution.devices()}")
        self._bar.start()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        done = self.schedule.progress
        description, left = f"Step {self.schedule.step}, loss {logs['loss']:.3f}", ""
        if spent := self.schedule.minutes_spent:
            minutes, seconds = divmod(round(60 * spent * (1 / done - 1)), 60)
            left = f"{minutes}:{seconds:02} left"
        self._bar.update(self._task, completed=done, description=description, left=left)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if "val_f" in logs:
            self._bar.console.print(
                f"step {self.schedule.step}, {self.schedule.minutes_spent:.1f} min: "
                f"loss {logs['loss']:.3f}, validation F {logs['val_f']:.3f}"
            )

    def on_train_end(self, logs: Any = None) -> None:
        self.close()

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


class Logs(keras.callbacks.Callback):
    """Adds each epoch to `log.jsonl` and, under TensorFlow, to TensorBoard's logs, by step."""

    def __init__(self, folder: RunFolder, schedule: Schedule, validation: Validation) -> None:
        super().__init__()
        self.folder, self.schedule, self.validation = folder, schedule, validation
        self._writer: Any = None

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        rate = learning_rate(self.model)
        values = {**logs, "learning_rate": rate, "minutes": self.schedule.minutes_spent}
        with self.folder.log.open("a", encoding="utf-8") as file:
            print(json.dumps({"step": self.schedule.step} | values, default=float), file=file)
        if keras.backend.backend() == "tensorflow":
            self._summarise(values)

    def _summarise(self, values: dict[str, float]) -> None:
        import tensorflow as tf

        self._writer = self._writer or tf.summary.create_file_writer(str(self.folder.tensorboard))
        with self._writer.as_default(self.schedule.step):
            for name, value in values.items():
                tf.summary.scalar(name, value)
            for index, pixels in enumerate(self.validation.drawn if "val_f" in values else []):
                tf.summary.image(f"validation/{index}", pixels[None])
        self._writer.flush()
