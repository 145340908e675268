"""Feeds an int8 TFLite model a batch of strips: the rows that each row of its stem reads.

XNNPACK keeps a pointer for each tap of a convolution at each place. For the stem these outweigh the
picture itself, and are half of the work of changing shape. A batch shares one set of them.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.lib.stride_tricks import sliding_window_view

from keras_textdet.arrays import Array, Pixels
from keras_textdet.runtimes.signed_input import SIGN_BIT
from keras_textdet.runtimes.tflite_edits import Draft, appended

OPS = schema.BuiltinOperator


class Strips(NamedTuple):
    """`rim` counts the rows of padding above and below the picture, whose value is `zero`."""

    height: int
    step: int
    rim: tuple[int, int]
    zero: int

    def shape(self, pixels: Pixels) -> tuple[int, ...]:
        count = (len(pixels) + sum(self.rim) - self.height) // self.step + 1
        return count, self.height, *pixels.shape[1:]

    def fill(self, batch: Array, pixels: Pixels) -> None:
        """Flips the sign as it copies. Only the first and last few strips reach into the rim."""
        first = math.ceil(self.rim[0] / self.step)
        windows = np.moveaxis(sliding_window_view(pixels, self.height, 0), -1, 1)
        inside = windows[first * self.step - self.rim[0] :: self.step]
        np.bitwise_xor(inside, SIGN_BIT, batch[first : first + len(inside)].view(np.uint8))
        for index in (*range(first), *range(first + len(inside), len(batch))):
            rows = np.arange(self.height) + index * self.step - self.rim[0]
            batch[index] = (pixels.take(rows, 0, mode="clip") ^ SIGN_BIT).view(np.int8)
            batch[index, (rows < 0) | (rows >= len(pixels))] = self.zero


def in_strips(content: bytes) -> tuple[bytes, Strips | None]:
    """A model that gives the same maps from strips, if it starts by padding and convolving int8."""
    draft = Draft(content)
    graph = draft.graph
    pixels = graph.Tensors(graph.Inputs(0))
    if pixels.Type() != schema.TensorType.INT8 or not draft.starts_with(OPS.PAD, OPS.CONV_2D):
        return content, None
    pad, stem = (schema.OperatorT.InitFromObj(graph.Operators(index)) for index in range(2))
    options, rims = stem.builtinOptions, draft.constant(pad.inputs[1]).view("<i4").reshape(4, 2)
    if options.padding != schema.Padding.VALID or options.dilationHFactor != 1:
        return content, None
    height, zero = graph.Tensors(stem.inputs[1]).Shape(1), pixels.Quantization().ZeroPoint(0)
    strips = Strips(height, options.strideH, tuple(rims[1].tolist()), zero)

    def batched(tensor: int, rows: int) -> int:
        twin = schema.TensorT.InitFromObj(graph.Tensors(tensor))
        twin.shape = [1, rows, *twin.shape[2:]]
        twin.shapeSignature = [-1, rows, -1, twin.shape[3]]
        return appended(draft.tensors, twin)

    # The stem gives a batch of single rows, which a transpose makes into one picture again.
    code, join = schema.OperatorCodeT(), schema.OperatorT()
    code.builtinCode = code.deprecatedBuiltinCode = OPS.TRANSPOSE
    join.opcodeIndex, join.outputs = appended(draft.codes, code), stem.outputs
    stem.outputs = [batched(stem.outputs[0], 1)]
    join.inputs = [*stem.outputs, _integers(draft, [1, 0, 2, 3])]
    pad.outputs = [batched(pad.outputs[0], height)]
    pad.inputs = [batched(pad.inputs[0], height), _integers(draft, rims * np.c_[[1, 0, 1, 1]])]
    stem.inputs = [*pad.outputs, *stem.inputs[1:]]
    draft.operators[:2] = pad, stem, join
    return draft.finished(pad.inputs[0]), strips


def _integers(draft: Draft, values: Any) -> int:
    tensor, buffer = schema.TensorT(), schema.BufferT()
    buffer.data = list(np.ravel(values).astype("<i4").tobytes())
    tensor.type, tensor.shape = schema.TensorType.INT32, np.shape(values)
    tensor.buffer = appended(draft.buffers, buffer)
    return appended(draft.tensors, tensor)
