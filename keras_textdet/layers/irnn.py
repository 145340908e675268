"""The four-direction IRNN (Bell et al. 2016)."""

from typing import Any

import keras
from keras import layers, ops

DIRECTIONS = ((2, False), (2, True), (1, False), (1, True))  # rightwards, leftwards, down, up


@keras.saving.register_keras_serializable("keras_textdet")
class IRNN(keras.Layer):
    """Sweeps `h = relu(W h + x)` across a feature map in four directions, and merges the sweeps.

    Args:
        filters: The output's channels. Each direction carries a quarter as many.
        learned: Learn each `W`, starting from the identity. That needs a loop, which is slow and
            does not export. Otherwise `W` stays the identity, and no loop is needed.
        reach: Without the loop, how many cells a state remembers: a power of 2. The result is exact
            on maps up to that size. States grow with distance, so keep it within a training crop.
    """

    def __init__(
        self, filters: int, learned: bool = False, reach: int = 128, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        if reach.bit_count() != 1:
            raise ValueError(f"reach must be a power of 2; received {reach!r}")
        self.filters, self.learned, self.reach = filters, learned, reach
        self.to_hidden = layers.Conv2D(filters // 4, 1, dtype=self.dtype_policy, name="to_hidden")
        self.merge = layers.Conv2D(
            filters, 1, activation="relu", dtype=self.dtype_policy, name="merge"
        )

    def build(self, input_shape: tuple[Any, ...]) -> None:
        hidden = self.filters // 4
        self.to_hidden.build(input_shape)
        self.merge.build((*input_shape[:-1], 4 * hidden))
        self.recurrent = [
            self.add_weight(
                shape=(hidden, hidden), initializer="identity", name=f"recurrent_{index}"
            )
            for index in range(4 if self.learned else 0)
        ]

    def call(self, x: Any) -> Any:
        x = self.to_hidden(x)
        sweeps = [
            _looped(x, self.recurrent[index], *direction)
            if self.learned
            else _loop_free(x, self.reach, *direction)
            for index, direction in enumerate(DIRECTIONS)
        ]
        return self.merge(ops.concatenate(sweeps, -1))

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*input_shape[:-1], self.filters)

    def get_config(self) -> dict[str, Any]:
        own = {"filters": self.filters, "learned": self.learned, "reach": self.reach}
        return super().get_config() | own


def _looped(x: Any, recurrent: Any, axis: int, backwards: bool) -> Any:
    recurrent = ops.convert_to_tensor(recurrent)

    def step(state: Any, inputs: Any) -> tuple[Any, Any]:
        state = ops.relu(ops.matmul(state, recurrent) + inputs)
        return state, state

    sequence = ops.moveaxis(x, axis, 0)
    states = ops.scan(step, ops.zeros_like(sequence[0]), sequence, reverse=backwards)[1]
    return ops.moveaxis(states, 0, axis)


def _loop_free(x: Any, reach: int, axis: int, backwards: bool) -> Any:
    """With `W` the identity, a state is the best sum of the inputs just behind it, or 0.

    Each round doubles the stretch over which the total and the best sum are known.
    """
    total, best = x, ops.relu(x)
    for power in range(reach.bit_length() - 1):
        best = ops.maximum(best, _shifted(best, 2**power, axis, backwards) + total)
        total = total + _shifted(total, 2**power, axis, backwards)
    return best


def _shifted(x: Any, cells: int, axis: int, backwards: bool) -> Any:
    """Zeros move in. It never reads a size, which is what lets it export with free ones."""
    padding, kept = [(0, 0)] * 4, [slice(None)] * 4
    padding[axis] = (0, cells) if backwards else (cells, 0)
    kept[axis] = slice(cells, None) if backwards else slice(None, -cells)
    return ops.pad(x, padding)[tuple(kept)]
