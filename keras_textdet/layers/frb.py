"""The Feature Representation Block (Dasgupta, Das and Bhattacharya 2020)."""

from typing import Any

import keras
from keras import ops

from keras_textdet.layers.blocks import batch_norm
from keras_textdet.layers.gabor import oriented_conv
from keras_textdet.layers.refinement import MFRM, Aggregation, HoldsCRF, Recurrence, Shape

ROW_KERNELS = ((5, 3), (5, 3), (3, 5, 3))
GABOR_SCALE = 4
FEWEST_REFINED_CHANNELS = 64


@keras.saving.register_keras_serializable("keras_textdet")
class FeatureRepresentationBlock(HoldsCRF):
    """Three rows of Gabor convolutions, each at half the size of the last, and their `MFRM`.

    It returns the first row, the second, and the refinement of all three. `filters` and
    `orientations` are the paper's N and U. `gabor=False` puts in plain convolutions of the same
    width; the other switches are the `MFRM`'s. The input's sides must be multiples of 4.
    """

    def __init__(
        self,
        filters: int,
        orientations: int = 4,
        gabor: bool = True,
        attention: bool = True,
        irnn: Recurrence = True,
        crf: Aggregation = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        switches: dict[str, Any] = {"attention": attention, "irnn": irnn, "crf": crf}
        self._config = {"filters": filters, "orientations": orientations, "gabor": gabor} | switches
        self._channels = filters * orientations
        self.convs, self.norms = [], []
        for index, kernel in enumerate(sum(ROW_KERNELS, ())):
            conv = oriented_conv(
                self._channels,
                kernel,
                gabor=gabor,
                orientations=orientations,
                scale=GABOR_SCALE,
                name=f"conv_{index}",
            )
            conv.dtype_policy = self.dtype_policy
            self.convs.append(conv)
            self.norms.append(batch_norm(f"norm_{index}", self.dtype_policy))
        refined = max(filters, FEWEST_REFINED_CHANNELS)
        self.mfrm = MFRM(refined, **switches, dtype=self.dtype_policy, name="mfrm")

    def build(self, input_shape: Shape) -> None:
        for conv, norm in zip(self.convs, self.norms, strict=True):
            conv.build(input_shape)
            input_shape = (None, None, None, self._channels)
            norm.build(input_shape)
        self.mfrm.build([input_shape] * 3)

    def call(self, x: Any, training: bool | None = None) -> list[Any]:
        steps = zip(self.convs, self.norms, strict=True)
        rows: list[Any] = []
        for kernels in ROW_KERNELS:
            x = ops.max_pool(x, 2, 2) if rows else x
            for conv, norm in (next(steps) for _ in kernels):
                x = ops.relu(norm(conv(x), training=training))
            rows.append(x)
        return [*rows[:2], self.mfrm(rows, training=training)]

    def compute_output_shape(self, input_shape: Shape) -> list[Shape]:
        batch, *sides, _ = input_shape
        rows = [(batch, *(s and s // step for s in sides), self._channels) for step in (1, 2, 4)]
        return [*rows[:2], self.mfrm.compute_output_shape(rows)]
