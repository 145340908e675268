"""The FRB paper's multi-scale feature refinement module, and its attention and aggregation."""

from collections.abc import Sequence
from typing import Any, Literal

import keras
from keras import layers, ops

from keras_textdet.layers.blocks import batch_norm
from keras_textdet.layers.irnn import IRNN

Shape = tuple[Any, ...]
Recurrence = bool | Literal["learned"]
Aggregation = bool | Literal["linear"]
IRNN_REACH = 8  # cells at stride 16: half of a training crop


@keras.saving.register_keras_serializable("keras_textdet")
class ChannelAttention(keras.Layer):
    """The paper's equation 1: `x * sigmoid(conv(x))`, a gate for each cell and channel."""

    def build(self, input_shape: Shape) -> None:
        self.gate = layers.Conv2D(
            input_shape[-1], 1, activation="sigmoid", dtype=self.dtype_policy, name="gate"
        )
        self.gate.build(input_shape)

    def call(self, x: Any) -> Any:
        return x * self.gate(x)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape


@keras.saving.register_keras_serializable("keras_textdet")
class CRFAggregation(keras.Layer):
    """Refines feature maps of one size by mean-field steps, as in DSSINet (Liu et al. 2019).

    In each step a map becomes `relu(its input + prelu(a 1x1 convolution of all the others))`, as
    the last step left them. The steps share their weights. `linear` leaves out both activations.
    """

    def __init__(self, steps: int = 2, linear: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.steps, self.linear = steps, linear

    def build(self, input_shape: Sequence[Shape]) -> None:
        if len(input_shape) < 2:
            raise ValueError(f"expected two or more feature maps; received {input_shape}")
        total = sum(shape[-1] for shape in input_shape)
        self.messages, self.slopes = [], []
        for index, (*size, channels) in enumerate(input_shape):
            name = f"message_{index}"
            message = layers.Conv2D(channels, 1, use_bias=False, dtype=self.dtype_policy, name=name)
            message.build((*size, total - channels))
            self.messages.append(message)
            if not self.linear:
                start = keras.initializers.Constant(0.25)
                slope = layers.PReLU(
                    start, shared_axes=[1, 2], dtype=self.dtype_policy, name=f"slope_{index}"
                )
                slope.build((*size, channels))
                self.slopes.append(slope)

    def call(self, features: Sequence[Any]) -> list[Any]:
        hidden = list(features)
        for _ in range(self.steps):
            hidden = [self._refined(own, hidden, index) for index, own in enumerate(features)]
        return hidden

    def _refined(self, own: Any, hidden: list[Any], index: int) -> Any:
        message = self.messages[index](ops.concatenate(hidden[:index] + hidden[index + 1 :], -1))
        return own + message if self.linear else ops.relu(own + self.slopes[index](message))

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> list[Shape]:
        return list(input_shape)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"steps": self.steps, "linear": self.linear}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "CRFAggregation":
        return cls(**{"linear": True} | config)  # one saved without the word had no activations


class HoldsCRF(keras.Layer):
    """A layer with a `crf` switch. It is saved as `aggregation`: a saved `crf` was linear."""

    _config: dict[str, Any]

    def get_config(self) -> dict[str, Any]:
        config = super().get_config() | self._config
        return {"aggregation": config.pop("crf")} | config

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Any:
        config = dict(config)
        config["crf"] = config.pop("aggregation", config.get("crf") and "linear")
        return cls(**config)


@keras.saving.register_keras_serializable("keras_textdet")
class MFRM(HoldsCRF):
    """Joins three feature maps, each half the size of the last, into one of the smallest size.

    Each is narrowed to `filters` channels. The first goes through the attention and the second
    through the IRNN, and then the CRF aggregates all three. A switch that is off removes its part;
    `irnn="learned"` gives the IRNN its recurrent matrices, and `crf="linear"` has no activations.
    """

    def __init__(
        self,
        filters: int,
        attention: bool = True,
        irnn: Recurrence = True,
        crf: Aggregation = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if irnn not in (True, False, "learned"):
            raise ValueError(f"irnn must be True, False or 'learned'; received {irnn!r}")
        self._config = {"filters": filters, "attention": attention, "irnn": irnn, "crf": crf}
        dtype = self.dtype_policy
        self.narrow = [
            layers.Conv2D(filters, 1, use_bias=False, dtype=dtype, name=f"narrow_{index}")
            for index in range(3)
        ]
        self.norms = [batch_norm(f"norm_{index}", dtype) for index in range(3)]
        self.attention = ChannelAttention(dtype=dtype, name="attention") if attention else None
        learned = irnn == "learned"
        self.irnn = IRNN(filters, learned, IRNN_REACH, dtype=dtype, name="irnn") if irnn else None
        self.crf = CRFAggregation(linear=crf == "linear", dtype=dtype, name="crf") if crf else None
        self.merge = layers.Conv2D(filters, 1, dtype=dtype, name="merge")

    def build(self, input_shape: Sequence[Shape]) -> None:
        narrowed = (None, None, None, self.merge.filters)
        for narrow, shape in zip(self.narrow, input_shape, strict=True):
            narrow.build(shape)
        for layer in filter(None, [*self.norms, self.attention, self.irnn]):
            layer.build(narrowed)
        if self.crf:
            self.crf.build([narrowed] * 3)
        self.merge.build((None, None, None, 3 * self.merge.filters))

    def call(self, rows: Sequence[Any], training: bool | None = None) -> Any:
        fine, middle, coarse = (
            norm(narrow(row), training=training)
            for norm, narrow, row in zip(self.norms, self.narrow, rows, strict=True)
        )
        if self.attention:
            fine = self.attention(fine)
        if self.irnn:
            middle = self.irnn(middle)
        features = [ops.max_pool(fine, 4, 4), ops.max_pool(middle, 2, 2), coarse]
        return self.merge(ops.concatenate(self.crf(features) if self.crf else features, -1))

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> Shape:
        return (*input_shape[-1][:-1], self.merge.filters)
