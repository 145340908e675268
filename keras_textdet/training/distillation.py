"""Learning from a trained model's scores and features, as well as from the labels."""

from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from keras_textdet import replicas
from keras_textdet.heads.loss import CROSS_ENTROPY_WEIGHT, weighted_mean
from keras_textdet.models import TextModel
from keras_textdet.training.scaffolding import Scaffolded

SCORES = ("score", "line_score")


class Distilling(Scaffolded):
    """Trains `student` in place, also pulling its scores and last features towards `teacher`'s.

    The teacher gives dozens of numbers for every cell, where the labels give few or none, so a
    model with no ImageNet weights learns much faster. Its scores also label what a set leaves
    open, such as the words of a line. Both must have the same stride.
    """

    def __init__(
        self, student: TextModel, teacher: TextModel, imitation_weight: float = 2.0
    ) -> None:
        strides = student.contract.stride, teacher.contract.stride
        if strides[0] != strides[1]:
            raise ValueError(f"student and teacher must have one stride; received {strides}")
        taught, learned = (model.get_layer("score").input for model in (teacher, student))
        imitate = keras.layers.Conv2D(taught.shape[-1], 1, dtype="float32", name="imitation")
        super().__init__(student, {"imitation": imitate(learned)})
        self.imitation_weight = imitation_weight
        shared = student.output.keys() & teacher.output
        scores = {name: teacher.output[name] for name in SCORES if name in shared}
        lessons = keras.Model(teacher.input, scores | {"imitation": taught})
        # Held in a function, so that Keras neither trains nor saves it along with this model.
        self._teach: Callable[[Any], Any] = lambda pixels: lessons(pixels, training=False)

    def own_loss(self, x: Any, y: Any, y_pred: Any) -> Any:
        taught = {
            name: ops.stop_gradient(ops.cast(values, "float32"))
            for name, values in self._teach(x).items()
        }
        features = taught.pop("imitation")
        error = replicas.batch_sum(ops.square(y_pred["imitation"] - features))
        imitation = error / (replicas.batch_sum(ops.square(features)) + 1)
        loss = super().own_loss(x, y, y_pred) + self.imitation_weight * imitation
        for name, scores in taught.items():
            cross_entropy = ops.binary_crossentropy(scores, y_pred[name])
            loss += CROSS_ENTROPY_WEIGHT * weighted_mean(cross_entropy, ops.ones_like(scores))
        return loss
