"""Learning from a trained model's features, as well as from the labels."""

from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from keras_textdet import replicas
from keras_textdet.models import TextModel

IMITATION_WEIGHT = 2.0


class Distilling(TextModel):
    """Trains `student` in place, also pulling the features under its head towards `teacher`'s.

    The teacher gives dozens of numbers for every cell, where the labels give few or none, so a
    model with no ImageNet weights learns much faster. Both must have the same stride.
    """

    def __init__(self, student: TextModel, teacher: TextModel) -> None:
        strides = student.contract.stride, teacher.contract.stride
        if strides[0] != strides[1]:
            raise ValueError(f"student and teacher must have one stride; received {strides}")
        taught, learned = (model.get_layer("score").input for model in (teacher, student))
        imitate = keras.layers.Conv2D(taught.shape[-1], 1, dtype="float32", name="imitation")
        maps = student.output | {"imitation": imitate(learned)}
        super().__init__(student.input, maps, student.contract, student.name)
        self.balanced = student.balanced
        features = keras.Model(teacher.input, taught)
        # Held in functions, so that Keras neither trains nor saves them along with this model.
        self._teach: Callable[[Any], Any] = lambda pixels: features(pixels, training=False)
        self._copy_student = lambda precision: student.copy(precision)

    def copy(self, precision: str = "float32") -> TextModel:
        """The student alone."""
        return self._copy_student(precision)

    def own_loss(self, x: Any, y: Any, y_pred: Any) -> Any:
        taught = ops.stop_gradient(ops.cast(self._teach(x), "float32"))
        error = replicas.batch_sum(ops.square(y_pred["imitation"] - taught))
        imitation = error / (replicas.batch_sum(ops.square(taught)) + 1)
        return super().own_loss(x, y, y_pred) + IMITATION_WEIGHT * imitation
